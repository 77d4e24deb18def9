#include "particles/protocol/wall_changes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "collide/open_volume.hpp"
#include "collide/wall.hpp"
#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Starts a wall that stands at `place`. Its vibration is centred on the side of the box, and begins at the phase that
/// matches `place`, so that repeated stops and starts do not walk the wall away. If the amplitude does not reach that
/// far, the vibration is centred on `place`.
WallState started_from(double place, const Wall& wanted) {
  if (place == 0 || std::abs(place) > std::abs(wanted.amplitude)) return {wanted, 0, place};
  const double sine = place / wanted.amplitude;
  const double turns = quadrant_angle(std::abs(sine), std::sqrt(1 - sine * sine)) / (2 * std::numbers::pi);
  const double phase = sine < 0 ? 1 - turns : turns;
  // What rounding leaves over goes into the rest position.
  return {wanted, phase, place - wanted.amplitude * sine_and_cosine(2 * std::numbers::pi * phase).sine};
}

}  // namespace

double update_walls(State& state) {
  double longest = never;
  for (int wall = 0; wall < wall_count; ++wall) {
    WallState& active = state.epoch.walls[wall];
    const Wall& given = state.conditions.walls[wall];
    const Wall wanted =
        moves(given) ? Wall{given.temperature, given.amplitude, given.frequency} : Wall{given.temperature};
    if (Wall{active.temperature, active.amplitude, active.frequency} != wanted) {
      const double half_turns = 2 * active.phase;
      if (std::abs(half_turns - std::round(half_turns)) < 1e-11) {
        active = started_from(active.rest, wanted);
      } else if (wanted.amplitude == 0 && state.defaults != Defaults::of_format_1) {
        active = {wanted, 0, active.rest + inward_sign(wall) * wall_motion(wall, 0, state.epoch).offset};
      } else {
        longest = std::min(longest, (std::ceil(half_turns) - half_turns) / (2 * active.frequency));
      }
    }
    if (active.frequency > 0) longest = std::min(longest, floor_power_of_two(1024 / active.frequency));
  }
  return longest;
}

void advance_walls(State& state) {
  EpochParameters& epoch = state.epoch;
  epoch.walls = walls_at(state.now, epoch);
  for (int axis = 0; axis < epoch.dimensions; ++axis) {
    const WallState& low = epoch.walls[2 * axis];
    WallState& high = epoch.walls[2 * axis + 1];
    if (low.speed == 0 && high.speed == 0) continue;
    epoch.size[axis] += high.rest - low.rest;
    epoch.origin[axis] = high.rest = low.rest;
  }
}

void update_open_volume(State& state) {
  EpochParameters& epoch = state.epoch;
  if (!epoch.obstacles || state.defaults == Defaults::of_format_1) return;
  Bounds bounds{{}, epoch.size};
  for (int wall = 0; wall < wall_count; ++wall) place_of_wall(wall, bounds) += epoch.walls[wall].rest;
  if (const auto& known = state.open_bounds) {
    // The share can take long to work out, and changes far less than the volume does.
    const auto has_stayed = [&](int axis) {
      return std::abs(bounds.low[axis] - known->low[axis]) + std::abs(bounds.high[axis] - known->high[axis]) <=
             0.004 * epoch.size[axis];
    };
    if (has_stayed(0) && has_stayed(1) && has_stayed(2)) return;
  }
  state.open_bounds = bounds;
  epoch.open_share = open_share(epoch, bounds);
  epoch.open_area = {1, 1, 1};
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!travels(state.conditions.walls[wall], axis_of(wall))) continue;
    Bounds layer = bounds;
    place_of_wall(wall ^ 1, layer) = place_of_wall(wall, layer) + inward_sign(wall) * epoch.size[axis_of(wall)] / 1024;
    if (const double share = open_share(epoch, layer); share > 0) epoch.open_area[axis_of(wall)] = share;
  }
}

}  // namespace carom
