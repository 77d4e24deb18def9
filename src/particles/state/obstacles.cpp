#include "particles/state/obstacles.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "collide/shapes.hpp"
#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

void transfer_shape(Archive& archive, Obstacle& obstacle, std::uint32_t version) {
  if (auto* ball = std::get_if<FixedBall>(&obstacle)) {
    archive(ball->center, ball->radius);
    if (version >= 2) archive(ball->inside);
  }
  if (auto* segment = std::get_if<Segment>(&obstacle)) archive(segment->from, segment->to);
  if (auto* plane = std::get_if<Plane>(&obstacle)) archive(plane->point, plane->normal);
  if (auto* cylinder = std::get_if<Cylinder>(&obstacle))
    archive(cylinder->from, cylinder->to, cylinder->radius, cylinder->inside);
  if (auto* mesh = std::get_if<Mesh>(&obstacle)) {
    archive(mesh->side);
    archive.in_bulk(mesh->triangles);
  }
}

void transfer_shapes(Archive& archive, std::vector<Obstacle>& obstacles, std::uint32_t version) {
  std::vector<std::uint8_t> shapes;
  shapes.reserve(obstacles.size());
  for (const Obstacle& obstacle : obstacles) shapes.push_back(static_cast<std::uint8_t>(obstacle.index()));
  archive(shapes);
  archive.seal();
  const std::array<Obstacle, 5> blanks{FixedBall{}, Segment{}, Plane{}, Cylinder{}, Mesh{}};
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (archive.is_loading()) obstacles.push_back(blanks.at(shapes[index]));
    transfer_shape(archive, obstacles[index], version);
  }
}

}  // namespace

Obstacle moved_by(Obstacle obstacle, const Vec3& offset) {
  const auto move = [&](auto&... points) { ((points = points + offset), ...); };
  if (auto* ball = std::get_if<FixedBall>(&obstacle)) move(ball->center);
  if (auto* segment = std::get_if<Segment>(&obstacle)) move(segment->from, segment->to);
  if (auto* plane = std::get_if<Plane>(&obstacle)) move(plane->point);
  if (auto* cylinder = std::get_if<Cylinder>(&obstacle)) move(cylinder->from, cylinder->to);
  if (auto* mesh = std::get_if<Mesh>(&obstacle)) {
    for (auto& [a, b, c] : mesh->triangles) move(a, b, c);
  }
  return obstacle;
}

bool has_scatterers(std::span<const Obstacle> obstacles, const Box& box) {
  return !std::ranges::all_of(obstacles, [&](const Obstacle& obstacle) {
    const auto* cylinder = std::get_if<Cylinder>(&obstacle);
    return std::holds_alternative<Plane>(obstacle) ||
           (cylinder != nullptr && periodic_axis_count(box) == 1 && spans_period(*cylinder, geometry_of(box)));
  });
}

void transfer_obstacles(Archive& archive, std::vector<Obstacle>& obstacles) {
  archive.section("obstacles", 2, [&](std::uint32_t version) {
    transfer_shapes(archive, obstacles, version);
    archive.seal();
  });
}

}  // namespace carom
