#pragma once

#include <algorithm>
#include <cmath>

#include "collide/flight.hpp"

// When and how a particle meets the box's walls. Wall 2k is at the origin of axis k, and wall 2k + 1 faces it.
namespace carom {

inline constexpr int wall_count = 6;

inline int axis_of(int wall) { return wall / 2; }

/// The direction, along its axis, in which a wall pushes.
inline double inward_sign(int wall) { return wall % 2 == 0 ? 1.0 : -1.0; }

/// The first time from now at which `gap` + `rate` t + `acceleration` t^2 / 2 is zero or less and not about to rise.
inline double time_to_close(double gap, double rate, double acceleration) {
  const double discriminant = rate * rate - 2 * acceleration * gap;
  if (rate < 0) {
    if (gap <= 0) return 0;
    return discriminant > 0 ? 2 * gap / (std::sqrt(discriminant) - rate) : never;
  }
  // A gap that rounding has made negative may never open: the event is then at the top of the arc.
  return acceleration < 0 ? (rate + std::sqrt(std::max(discriminant, 0.0))) / -acceleration : never;
}

/// From the particle's surface to the wall, at the start of its flight.
inline double gap_to_wall(const Flight& flight, int wall, const Space& space) {
  const double coordinate = flight.position[axis_of(wall)];
  return (wall % 2 == 0 ? coordinate : space.size[axis_of(wall)] - coordinate) - flight.radius;
}

inline bool supports_weight(int wall, const Space& space) {
  return inward_sign(wall) * space.gravity[axis_of(wall)] < 0;
}

struct WallHit {
  double time = never;
  int wall = 0;
};

/// The first wall that a flight meets; of several at one instant, the one with the lowest number.
inline WallHit first_wall_hit(const Flight& flight, const Space& space) {
  WallHit first;
  for (int wall = 0; wall < wall_count; ++wall) {
    const int axis = axis_of(wall);
    if (!space.walled[axis]) continue;
    const double sign = inward_sign(wall);
    const double delay =
        time_to_close(gap_to_wall(flight, wall, space), sign * flight.velocity[axis], sign * space.gravity[axis]);
    const double time = std::max(flight.time + delay, next_instant(flight.time));
    if (time < first.time) first = {time, wall};
  }
  return first;
}

/// Starts the particle's next flight with an elastic rebound at `time`, and returns the impulse on the wall.
inline double bounce(Flight& flight, double mass, int wall, double time, const Space& space) {
  // A ball that lies on the floor would make endless flights of no length. In a pile that starts at rest, the ball
  // above brings that about. In a moving gas, about one hit in 10^13 is this slow.
  constexpr double resting_share = 1e-3;

  move_to(flight, time, space);
  const int axis = axis_of(wall);
  const double arriving = -inward_sign(wall) * flight.velocity[axis];
  double leaving = std::abs(arriving);
  if (supports_weight(wall, space) && leaving < resting_share * space.hop_speed[axis]) leaving = space.hop_speed[axis];
  flight.velocity[axis] = inward_sign(wall) * leaving;
  return mass * (arriving + leaving);
}

}  // namespace carom
