#pragma once

#include "collide/contact_law.hpp"
#include "collide/flight.hpp"
#include "collide/pair_rule.hpp"

// What walls and obstacles share: when a gap closes, and how fast a ball leaves.
namespace carom {

namespace scalar {
#include "collide/generic/contact_law-inl.hpp"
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

/// A ball at the moment at which it touches a surface. Its flight has been moved to that moment.
struct Touch {
  /// When the flight began that ends here.
  double start;
  /// The unit vector from the surface to the ball.
  Vec3 normal;
  /// The distance from the ball's centre to the contact, over its radius.
  double lever;
  /// The speed at which the two approach, multiplied by `unit`.
  double arriving;
  double unit;
  /// The acceleration that holds the ball against the surface.
  double pressing;
  /// The velocity of the surface along itself.
  Vec3 sliding{};
};

/// Applies the friction of `law` to the ball's spin and its velocity along the surface. Returns the normal speed,
/// multiplied by the touch's `unit`, that the caller is to give it.
scalar::Parting<double> leave_surface(const CollidingBall& ball, const ContactLaw<double>& law, const Touch& touch,
                                      const EpochParameters& epoch);

}  // namespace carom
