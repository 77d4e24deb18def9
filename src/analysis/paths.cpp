#include "analysis/paths.hpp"

#include "analysis/histograms.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

template <class Quantity>
std::vector<Vec3> less_their_mean(std::span<const Particle> particles, const std::array<bool, 3>& conserved,
                                  Workers& workers, const Quantity& quantity_of) {
  std::vector<Vec3> values(particles.size());
  std::array<double, 4> moments{};
  sum_in_parts(values.size(), moments, workers, [&](std::size_t begin, std::size_t end, std::span<double> sums) {
    for (std::size_t id = begin; id < end; ++id) {
      values[id] = quantity_of(particles[id]);
      for (int axis = 0; axis < 3; ++axis) sums[axis] += particles[id].mass * values[id][axis];
      sums[3] += particles[id].mass;
    }
  });
  Vec3 mean{};
  for (int axis = 0; axis < 3; ++axis)
    mean[axis] = conserved[axis] && values.size() > 1 ? moments[axis] / moments[3] : 0;
  workers.for_each(values.size(), [&](std::size_t id) { values[id] = values[id] - mean; });
  return values;
}

}  // namespace

std::vector<Vec3> centred_places(std::span<const Particle> particles, const Box& box,
                                 const std::array<bool, 3>& conserved, Workers& workers) {
  return less_their_mean(particles, conserved, workers,
                         [&](const Particle& particle) { return unwrapped_position(particle, box); });
}

std::vector<Vec3> centred_velocities(std::span<const Particle> particles, const std::array<bool, 3>& conserved,
                                     Workers& workers) {
  return less_their_mean(particles, conserved, workers, [](const Particle& particle) { return particle.velocity; });
}

Vec3 free_axes_of(const Box& box) {
  Vec3 free{};
  for (int axis = 0; axis < box.dimensions; ++axis)
    free[axis] = is_periodic(box, axis) || periodic_axis_count(box) == 0 ? 1 : 0;
  return free;
}

}  // namespace carom
