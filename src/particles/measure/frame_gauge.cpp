#include "particles/measure/frame_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "collide/drag_clock.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

FrameAverages::FrameAverages() : pressure(std::numeric_limits<double>::quiet_NaN()) {
  pressure_tensor.fill(pressure);
  mirrored_pressures.fill(pressure);
  wall_force.fill(pressure);
  wall_heat.fill(pressure);
}

FrameAverages FrameGauge::read(const State& state, const Sums& sums, Workers& workers) {
  FrameReading now{.time = state.time, .fluxes = flux_totals(state, workers), .room = state.room};
  now.room.add(state.now, state.epoch);
  for (int wall = 0; wall < wall_count; ++wall) {
    now.wall_impulse[wall] = state.tally.wall_impulse[wall].value();
    now.wall_heat[wall] = state.tally.wall_heat[wall].value();
  }
  for (std::size_t k = 0; k < now.twist.size(); ++k) now.twist[k] = state.tally.twist[k].value();
  const std::optional<FrameReading> before = std::exchange(last_, now);
  return before && before->time < now.time ? between(*before, now, state, sums) : FrameAverages();
}

FrameAverages FrameGauge::between(const FrameReading& before, const FrameReading& now, const State& state,
                                  const Sums& sums) {
  const int dimensions = state.box.dimensions;
  const double duration = now.time - before.time;
  const bool passes_forces = !has_slept_since(state, before.time);
  FrameAverages averages;
  double impulse = 0;
  double area = 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!is_walled(state.box, axis_of(wall))) continue;
    impulse += now.wall_impulse[wall] - before.wall_impulse[wall];
    area += now.room.area[axis_of(wall)] - before.room.area[axis_of(wall)];
    if (passes_forces) averages.wall_force[wall] = (now.wall_impulse[wall] - before.wall_impulse[wall]) / duration;
    averages.wall_heat[wall] = (now.wall_heat[wall] - before.wall_heat[wall]) / duration;
  }
  if (!sums.temperature || !passes_forces) return averages;

  // As in sum_particles(), the kinetic part is taken about the conserved drift, and makes up for its lost freedoms.
  Vec3 moved = now.fluxes.mass_moment - before.fluxes.mass_moment;
  // Under drag, the drift was faster than it is now. This is its r.m.s. value since the last frame, over the present
  // one.
  const double decay = std::min(state.epoch.drag * duration, 700.0);
  const double earlier =
      decay > 0 ? portable_exp(decay) * std::sqrt(clock_time(duration, 2 * state.epoch.drag) / duration) : 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (state.conserved_axes[axis]) moved[axis] = sums.momentum[axis] * earlier * duration;
  }
  const double all_freedoms = static_cast<double>(state.size()) * dimensions;
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    const double of_drift = flux_of_drift(k, sums.drift * earlier, moved, sums.mass * duration);
    const double kinetic = (now.fluxes.kinetic[k] - before.fluxes.kinetic[k] - of_drift) * all_freedoms / sums.freedoms;
    averages.pressure_tensor[k] =
        (kinetic + (now.fluxes.virial[k] - before.fluxes.virial[k])) / (now.room.volume - before.room.volume);
  }
  for (std::size_t k = 0; k < off_diagonal.size(); ++k) {
    averages.mirrored_pressures[k] = averages.pressure_tensor[off_diagonal[k]] +
                                     (now.twist[k] - before.twist[k]) / (now.room.volume - before.room.volume);
  }
  if (!state.epoch.has_gravity && !state.epoch.obstacles)
    averages.pressure = area > 0 ? impulse / area : trace_of(averages.pressure_tensor) / dimensions;
  return averages;
}

}  // namespace carom
