#include "io/obstacle_writer.hpp"

#include <array>

#include "io/named_arrays.hpp"

namespace carom {

void create_obstacles(const hdf5::Handle& parameters, std::span<const Obstacle> obstacles) {
  if (obstacles.empty()) return;
  std::vector<std::int32_t> shapes;
  std::array<std::vector<Vec3>, 2> vectors;
  std::vector<double> radii;
  const auto add = [&](const Vec3& first, const Vec3& second, double radius) {
    vectors[0].push_back(first);
    vectors[1].push_back(second);
    radii.push_back(radius);
  };
  for (const Obstacle& obstacle : obstacles) {
    shapes.push_back(static_cast<std::int32_t>(obstacle.index()));
    if (const auto* ball = std::get_if<FixedBall>(&obstacle)) add(ball->center, {}, ball->radius);
    if (const auto* segment = std::get_if<Segment>(&obstacle)) add(segment->from, segment->to, 0);
    if (const auto* plane = std::get_if<Plane>(&obstacle)) add(plane->point, plane->normal, 0);
  }
  const hdf5::Handle group = hdf5::create_group(parameters, "obstacles");
  const hdf5::Handle shape = hdf5::create_dataset(group, "shape", H5T_STD_I32LE, {obstacles.size()});
  hdf5::write(shape, H5T_NATIVE_INT32, shapes.data());
  set_labels(shape, std::array<std::string, 3>{"ball", "segment", "plane"});
  hdf5::write(hdf5::create_dataset(group, "first", H5T_IEEE_F64LE, {obstacles.size(), 3}), H5T_NATIVE_DOUBLE,
              vectors[0].data());
  hdf5::write(hdf5::create_dataset(group, "second", H5T_IEEE_F64LE, {obstacles.size(), 3}), H5T_NATIVE_DOUBLE,
              vectors[1].data());
  hdf5::write(hdf5::create_dataset(group, "radius", H5T_IEEE_F64LE, {obstacles.size()}), H5T_NATIVE_DOUBLE,
              radii.data());
}

}  // namespace carom
