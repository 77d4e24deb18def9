#include "analysis/paths.hpp"

#include <span>

#include "analysis/histograms.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

template <class Quantity>
std::vector<Vec3> less_their_mean(std::span<const Particle> particles, const std::array<bool, 3>& centred,
                                  Workers& workers, const Quantity& quantity_of) {
  std::vector<Vec3> values(particles.size());
  std::array<double, 4> moments{};
  sum_in_parts(values.size(), moments, workers, [&](std::size_t begin, std::size_t end, std::span<double> sums) {
    for (std::size_t id = begin; id < end; ++id) {
      values[id] = quantity_of(id);
      for (int axis = 0; axis < 3; ++axis) sums[axis] += particles[id].mass * values[id][axis];
      sums[3] += particles[id].mass;
    }
  });
  Vec3 mean{};
  for (int axis = 0; axis < 3; ++axis) mean[axis] = centred[axis] && values.size() > 1 ? moments[axis] / moments[3] : 0;
  workers.for_each(values.size(), [&](std::size_t id) { values[id] = values[id] - mean; });
  return values;
}

}  // namespace

PathAxes read_path_axes(const Setting& table, const AnalysisContext& context) {
  if (context.flow.changes_number) {
    table.complain(
        "follows each particle over time, and sinks or sources end and begin their paths. Measure it in a stage "
        "without them");
  }
  const Box& box = context.subject.box;
  const bool is_held_back = context.has_obstacles || periodic_axis_count(box) < box.dimensions;
  PathAxes axes{context.conserved_axes, {}};
  Vec3 across{};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const bool streams = context.flow.streams[axis] && is_periodic(box, axis);
    axes.centred[axis] = axes.centred[axis] || streams;
    axes.free[axis] = is_periodic(box, axis) || periodic_axis_count(box) == 0 ? 1 : 0;
    across[axis] = streams && is_held_back ? 0 : axes.free[axis];
  }
  if (across != Vec3{}) axes.free = across;
  return axes;
}

std::vector<Vec3> centred_places(const Snapshot& snapshot, Box box, const PathAxes& axes) {
  box.tilt = snapshot.geometry.tilt;
  const std::span particles = snapshot.particles();
  return less_their_mean(particles, axes.centred, snapshot.workers, [&](std::size_t row) {
    Vec3 place = unwrapped_position(particles[row], box);
    if (snapshot.carried) place[0] -= snapshot.carried(row);
    return place;
  });
}

std::vector<Vec3> centred_velocities(const Snapshot& snapshot, const PathAxes& axes) {
  const std::span particles = snapshot.particles();
  return less_their_mean(particles, axes.centred, snapshot.workers,
                         [&](std::size_t row) { return snapshot.velocity_about_flow(particles[row]); });
}

}  // namespace carom
