#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "carom/particles/system.hpp"
#include "collide/flight.hpp"
#include "collide/rebound.hpp"

// When and how a particle meets the box's walls. Wall 2k is at the origin of axis k, and wall 2k + 1 faces it.
namespace carom {

inline int axis_of(int wall) { return wall / 2; }

/// The direction, along its axis, in which a wall pushes.
inline double inward_sign(int wall) { return wall % 2 == 0 ? 1.0 : -1.0; }

/// The name of a wall, such as "y-".
inline std::string wall_name(int wall) { return {axis_names[axis_of(wall)], wall % 2 == 0 ? '-' : '+'}; }

inline double& place_of_wall(int wall, Bounds& bounds) {
  return (wall % 2 == 0 ? bounds.low : bounds.high)[axis_of(wall)];
}

namespace scalar {
#include "collide/generic/wall-inl.hpp"
}  // namespace scalar

inline double gap_to_wall(const Flight& flight, int wall, const EpochParameters& epoch) {
  return scalar::gap_to_wall(flight, wall, epoch);
}

inline double weight_on(int wall, const EpochParameters& epoch) { return scalar::weight_on(wall, epoch); }

/// A wall's displacement into the box from its rest position, and its derivatives on the epoch's clock.
struct WallMotion {
  double offset = 0;
  double velocity = 0;
  double acceleration = 0;
};

WallMotion wall_motion(int wall, double time, const EpochParameters& epoch);

/// The walls with the phases and the places that they have at `time`, for an epoch that begins then.
std::array<WallState, wall_count> walls_at(double time, const EpochParameters& epoch);

/// Where the walls are at `time`.
Bounds bounds_at(double time, const EpochParameters& epoch);

/// Where the walls are on average between two times.
Bounds mean_bounds(double from, double to, const EpochParameters& epoch);

/// Whether the wall vibrates.
inline bool moves(const Wall& wall) { return wall.amplitude != 0 && wall.frequency != 0; }

/// Whether the wall slides, travels at a set speed, or follows a set pressure.
inline bool is_driven(const Wall& wall) { return wall.velocity != Vec3{} || wall.pressure > 0; }

/// Whether the wall stands still and is not thermal, so that it gives the balls no energy.
inline bool is_passive(const Wall& wall) { return wall.temperature == 0 && wall.amplitude == 0 && !is_driven(wall); }

inline bool has_moving_walls(const EpochParameters& epoch) {
  return std::ranges::any_of(epoch.walls, [](const WallState& wall) { return moves(wall) || wall.speed != 0; });
}

struct WallHit {
  double time = never;
  int wall = 0;
};

/// The first wall that a flight meets; of several at one instant, the one with the lowest number.
WallHit first_wall_hit(const Flight& flight, const EpochParameters& epoch);

/// Starts the particle's next flight with a rebound at `time`.
Rebound bounce(const CollidingBall& ball, std::uint32_t id, int wall, double time, const EpochParameters& epoch);

}  // namespace carom
