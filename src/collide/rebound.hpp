#pragma once

#include <algorithm>
#include <cmath>

#include "collide/flight.hpp"

// What walls and obstacles share: when a gap closes, and how fast a ball leaves.
namespace carom {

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

/// What a wall or an obstacle received.
struct Rebound {
  double impulse = 0;
  /// Whether the collapse guard made it elastic.
  bool guarded = false;
};

/// The speed of one hop from a surface that `pressing`, an acceleration, holds a ball against.
inline double hop_speed(double pressing, const Space& space) {
  return pressing > 0 ? std::max(pressing, space.gravity_size) * space.hop_time / 2 : 0;
}

/// Raises the speed at which a ball leaves a surface where it would make endless flights of no length.
inline double with_hop(double leaving, double pressing, const Space& space) {
  // In an elastic pile that starts at rest, the ball above can stop one on the floor. In a moving gas, about one hit
  // in 10^13 is this slow.
  constexpr double resting_share = 1e-3;
  const double hop = hop_speed(pressing, space);
  return leaving < (space.is_inelastic() ? 1 : resting_share) * hop ? hop : leaving;
}

inline bool guards_rebound(const Flight& flight, double time, const Space& space) {
  return space.wall_restitution < 1 && follows_closely(flight, time, space);
}

}  // namespace carom
