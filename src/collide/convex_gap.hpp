#pragma once

#include <cmath>

#include "collide/flight.hpp"
#include "collide/rebound.hpp"

// How a ball approaches a convex body, by conservative advancement (Mirtich 1996). The body lies wholly behind the
// plane that touches it at the point nearest to the ball. The gap to that plane is a parabola in time, so a step to its
// root cannot pass a hit, and the steps converge as fast as Newton's would.
namespace carom {

/// A point's distance from a body, and the unit vector from the body to the point.
struct Clearance {
  double distance;
  Vec3 outward;
};

/// A flight as seen from a body's origin. Its delays count from the flight's start.
struct Passage {
  Passage(const Flight& flight, const Vec3& first_offset, const EpochParameters& epoch)
      : offset(first_offset),
        velocity(flight.velocity),
        gravity(epoch.gravity),
        radius(flight.radius * epoch.scale(flight.time)),
        swelling(flight.radius * epoch.growth) {}

  [[nodiscard]] Vec3 place(double delay) const { return offset + (velocity + (gravity * 0.5) * delay) * delay; }

  /// How much longer than `delay` the ball needs to reach the plane that touches a body, given its `clearance` then.
  [[nodiscard]] double step(double delay, const Clearance& clearance) const {
    return time_to_close(clearance.distance - (radius + swelling * delay),
                         dot(velocity + gravity * delay, clearance.outward) - swelling,
                         dot(gravity, clearance.outward));
  }

  /// Whether the ball stays within about `distance` of its place during a `step` after `delay`.
  [[nodiscard]] bool stays_within(double distance, double delay, double step) const {
    const double squared_speed = squared_norm(velocity + gravity * delay) + squared_norm(gravity * step);
    return squared_speed * step * step <= distance * distance;
  }

  Vec3 offset;
  Vec3 velocity;
  Vec3 gravity;
  double radius;
  double swelling;
};

/// No delay beyond this, added to the flight's start, can round to `time` or less.
inline double longest_delay(const Flight& flight, double time) { return time - flight.time + 1e-15 * time; }

/// How long it takes until the ball touches a convex body, which `clearance_at(offset)` describes. The result is
/// `never` if it does not, and may be so if that takes more than `longest`.
template <class ClearanceAt>
double delay_to_convex_body(const Passage& passage, double longest, const ClearanceAt& clearance_at) {
  for (double delay = 0;;) {
    const double step = passage.step(delay, clearance_at(passage.place(delay)));
    const double later = delay + step;
    if (!(later <= longest && later < never)) return never;
    // Over so short a step, the body is within rounding of the plane.
    if (later == delay || passage.stays_within(1e-8 * passage.radius, delay, step)) return later;
    delay = later;
  }
}

}  // namespace carom
