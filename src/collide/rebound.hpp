#pragma once

#include "collide/flight.hpp"

// What walls and obstacles share: when a gap closes, and how fast a ball leaves.
namespace carom {

namespace scalar {
#include "collide/generic/rebound-inl.hpp"
}  // namespace scalar

/// How long it takes until the gap, `gap` + `rate` t + `acceleration` t^2 / 2, is zero or less and not about to widen.
inline double time_to_close(double gap, double rate, double acceleration) {
  return scalar::Approach<double>{gap, rate, acceleration}.delay();
}

/// What a particle's bounce has given to a wall or an obstacle, for the Tally.
struct Rebound {
  double impulse = 0;
  /// Whether the collapse guard acted.
  bool guarded = false;
};

}  // namespace carom
