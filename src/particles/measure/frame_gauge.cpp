#include "particles/measure/frame_gauge.hpp"

#include <limits>
#include <utility>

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

  auto carried = now.fluxes.kinetic;
  for (std::size_t k = 0; k < carried.size(); ++k) carried[k] -= before.fluxes.kinetic[k];
  const auto kinetic =
      kinetic_stress_integral(carried, now.fluxes.mass_moment - before.fluxes.mass_moment, duration, state, sums);
  for (std::size_t k = 0; k < kinetic.size(); ++k) {
    averages.pressure_tensor[k] =
        (kinetic[k] + (now.fluxes.virial[k] - before.fluxes.virial[k])) / (now.room.volume - before.room.volume);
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
