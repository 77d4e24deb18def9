#include "particles/measure/boundary_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "particles/state/geometry.hpp"

namespace carom {
namespace {

bool walls_exchange_energy(const State& state) {
  return !state.conserves_energy && periodic_axis_count(state.box) < state.box.dimensions;
}

}  // namespace

BoundaryGauge::Reading BoundaryGauge::reading_of(const State& state, std::size_t blocks) {
  const auto dimensions = static_cast<std::size_t>(state.box.dimensions);
  Reading reading{blocks, state.time, std::vector<double>(wall_count + dimensions * gauged_obstacles(state.epoch))};
  for (int wall = 0; wall < wall_count; ++wall) reading.totals[wall] = state.tally.wall_heat[wall].value();
  for (std::size_t at = 0; at < dimensions * state.tally.obstacle_momentum.size(); ++at)
    reading.totals[wall_count + at] = state.tally.obstacle_momentum[at / dimensions][at % dimensions].value();
  return reading;
}

void BoundaryGauge::read(const State& state, std::size_t blocks) {
  // A vibration or a growth may end by itself, so a gauge that has begun goes on.
  if (readings_.empty() && !walls_exchange_energy(state) && gauged_obstacles(state.epoch) == 0) return;
  if (!readings_.empty() && blocks <= readings_.back().blocks) {
    std::erase_if(readings_, [](const Reading& reading) { return reading.blocks % 2 == 1; });
    for (Reading& reading : readings_) reading.blocks /= 2;
  }
  readings_.push_back(reading_of(state, blocks));
}

void BoundaryGauge::add_to(Averages& averages, const State& state, std::size_t left_out) const {
  const bool is_steady = averages.steadiness == Steadiness::steady;
  const std::span<const Reading> kept(std::ranges::lower_bound(readings_, left_out, {}, &Reading::blocks),
                                      readings_.end());
  if (readings_.empty() && !walls_exchange_energy(state)) {
    for (int wall = 0; wall < wall_count; ++wall) {
      if (is_walled(state.box, axis_of(wall)))
        averages.heat_by_wall[wall] = Estimate{0, is_steady ? std::optional(0.0) : std::nullopt};
    }
  }
  if (kept.empty() || !(state.time > kept.front().time)) return;

  // There may be thousands of these estimates, so each error comes from the plain scatter of 8 to 15 long stretches.
  const Reading now = reading_of(state, 0);
  const double duration = now.time - kept.front().time;
  const std::size_t stride = std::max<std::size_t>((kept.size() - 1) / 8, 1);
  const std::size_t stretches = (kept.size() - 1) / stride;
  const auto estimate = [&](std::size_t index) {
    Estimate rate{(now.totals[index] - kept.front().totals[index]) / duration};
    if (!is_steady || stretches < 8) return rate;
    double scatter = 0;
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
      const Reading& from = kept[stretch * stride];
      const Reading& to = kept[(stretch + 1) * stride];
      const double excess = to.totals[index] - from.totals[index] - rate.mean * (to.time - from.time);
      scatter += excess * excess / (to.time - from.time);
    }
    rate.error = std::sqrt(scatter / static_cast<double>(stretches - 1) / duration);
    return rate;
  };
  for (int wall = 0; wall < wall_count; ++wall) {
    if (is_walled(state.box, axis_of(wall))) averages.heat_by_wall[wall] = estimate(wall);
  }
  if (has_slept_since(state, kept.front().time)) return;
  averages.force_by_obstacle.resize(gauged_obstacles(state.epoch));
  for (std::size_t index = wall_count; auto& force : averages.force_by_obstacle) {
    for (int axis = 0; axis < state.box.dimensions; ++axis) force[axis] = estimate(index++);
  }
}

}  // namespace carom
