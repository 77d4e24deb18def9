#pragma once

#include "collide/flight.hpp"
#include "collide/pair_rule.hpp"

// A sleeping ball stands still, and does not fall. Balls fall asleep only between epochs, but a hit can wake one at any
// time. In an epoch that has sleepers, their flights are those whose velocity is exactly zero.
namespace carom {

inline bool is_asleep(const Flight& flight, const EpochParameters& epoch) {
  return epoch.has_sleepers && scalar::is_still(flight);
}

inline bool has_sleeper(const Flight& a, const Flight& b, const EpochParameters& epoch) {
  return epoch.has_sleepers && (scalar::is_still(a) || scalar::is_still(b));
}

/// Starts the next flights of a sleeper and of the `ball` that hits it. If the hit would make the sleeper faster than
/// the epoch's `wake_speed`, the two collide as any pair does. Otherwise the ball bounces off as off an obstacle, with
/// the pair's material. `shift` picks the sleeper's periodic image. Returns whether the collapse guard acted.
bool hit_sleeper(const CollidingBall& ball, const CollidingBall& sleeper, double contact_factor, double time,
                 const Vec3& shift, const EpochParameters& epoch);

}  // namespace carom
