#include "collide/surface.hpp"

#include <algorithm>
#include <cmath>

#include "collide/convex_bodies.hpp"
#include "collide/fall.hpp"
#include "collide/pair.hpp"

namespace carom {

Clearance Surface::clearance(const Vec3& offset) const {
  return kind == Kind::triangle ? clearance_from_triangle(offset, along, across, normal)
                                : clearance_from_cylinder(offset, along, extent, half_length);
}

Vec3 Surface::radial(const Vec3& vector) const { return kind == Kind::tube ? across_axis(vector, along) : vector; }

double Surface::distance(const Vec3& offset) const {
  switch (kind) {
    case Kind::ball:
      return std::sqrt(squared_norm(offset)) - extent;
    case Kind::strip:
      return std::sqrt(squared_norm(offset - along * std::clamp(dot(offset, along), 0.0, extent)));
    case Kind::plane:
    case Kind::lid:
      return dot(offset, normal) + half_length;
    case Kind::hollow_ball:
    case Kind::tube:
      return extent - std::sqrt(squared_norm(radial(offset)));
    case Kind::cylinder:
    case Kind::triangle:
      break;
  }
  return clearance(offset).distance;
}

Vec3 Surface::outward(const Vec3& offset) const {
  if (kind == Kind::ball) return unit_vector(offset);
  if (kind == Kind::cylinder || kind == Kind::triangle) return clearance(offset).outward;
  if (kind >= Kind::hollow_ball) return radial_direction(radial(offset), along) * -1;
  return kind == Kind::strip && dot(offset, normal) < 0 ? normal * -1 : normal;
}

double Surface::pressing(const Vec3& offset, const Vec3& velocity, double radius, const EpochParameters& epoch) const {
  const Vec3 unit = outward(offset);
  const double weight = -dot(epoch.gravity, unit);
  if (kind < Kind::hollow_ball) return weight;
  // The bound keeps the hops of a ball that only just fits far slower than the ball.
  return weight + squared_norm(across_axis(radial(velocity), unit)) / std::max(extent - radius, 1e-3 * radius);
}

double Surface::delay_to_flat(const Passage& passage) const {
  const auto delay_to_side = [&](const Vec3& side) {
    return time_to_close(dot(passage.offset, side) + half_length - passage.radius,
                         dot(passage.velocity, side) - passage.swelling, dot(passage.gravity, side));
  };
  if (kind != Kind::strip) return delay_to_side(normal);
  double delay = never;
  for (const Vec3& side : {normal, normal * -1}) {
    const double candidate = delay_to_side(side);
    if (!(candidate < delay)) continue;
    // The strip's plane is also reached by a particle that is beyond one of the ends, or on the other side.
    const Vec3 place = passage.place(candidate);
    const double progress = dot(place, along);
    if (progress >= 0 && progress <= extent && dot(place, side) > passage.radius / 2) delay = candidate;
  }
  return delay;
}

double Surface::contact_time(const Flight& flight, const Vec3& origin_shift, const EpochParameters& epoch,
                             double until) const {
  const Passage passage(flight, offset_of(flight.position, origin_shift, epoch), epoch);
  const auto& [offset, velocity, gravity, radius, swelling] = passage;
  const double longest = longest_delay(flight, until);
  double delay = never;
  if (kind == Kind::ball) {
    delay = epoch.has_gravity ? delay_to_fixed_ball(offset, velocity, extent + radius, swelling, epoch)
                              : scalar::delay_to_swelling_contact(offset, velocity, extent + radius, swelling);
  } else if (kind == Kind::cylinder || kind == Kind::triangle) {
    delay = delay_to_convex_body(passage, longest, [&](const Vec3& place) { return clearance(place); });
  } else if (kind >= Kind::hollow_ball) {
    delay = delay_to_leave_ball(radial(offset), radial(velocity), radial(gravity), extent - radius, swelling, longest);
  } else {
    delay = delay_to_flat(passage);
  }
  return std::max(flight.time + delay, next_instant(flight.time));
}

Rebound Surface::bounce(const CollidingBall& ball, const ContactLaw<double>* law, double time, const Vec3& origin_shift,
                        const EpochParameters& epoch, double lever) const {
  Flight& flight = ball.flight;
  const double start = flight.time;
  move_to(flight, time, epoch);
  const Vec3 offset = offset_of(flight.position, origin_shift, epoch);
  const Vec3 unit = outward(offset);
  const double swelling = flight.radius * epoch.growth;

  // The length of a computed unit vector is off by the same rounding at every hit, which would add up in the energy. So
  // the rebound is along a normal whose length varies, and speeds are multiplied by that length.
  const double length = std::abs(dot(flight.velocity, unit)) + std::sqrt(squared_norm(flight.velocity)) + 1e-50;
  const Vec3 axis = unit * length;
  const double arriving = swelling * length - dot(flight.velocity, axis);
  const double pressed = kind < Kind::hollow_ball
                             ? -dot(epoch.gravity, unit)
                             : pressing(offset, flight.velocity, flight.radius * epoch.scale(time), epoch);
  const Touch touch{start, unit, lever, std::abs(arriving), length, pressed};
  const auto [leaving, guarded] =
      law != nullptr ? leave_surface(ball, *law, touch, epoch)
                     : scalar::part_from_surface(start, time, touch.arriving, length, touch.pressing, epoch);
  flight.velocity = flight.velocity + axis * ((arriving + leaving) / squared_norm(axis));
  nudge(flight, offset, unit, epoch);
  return {ball.mass * (arriving + leaving) / length * epoch.pace(time), guarded};
}

void Surface::see_off(Flight& flight, const Vec3& origin_shift, const EpochParameters& epoch) const {
  const Vec3 offset = offset_of(flight.position, origin_shift, epoch);
  nudge(flight, offset, outward(offset), epoch);
}

void Surface::nudge(Flight& flight, const Vec3& offset, const Vec3& unit, const EpochParameters& epoch) const {
  const double radius = flight.radius * epoch.scale(flight.time);
  const double swelling = flight.radius * epoch.growth;
  // This test repeats the arithmetic of contact_time().
  const auto approaches = [&] {
    if (kind == Kind::ball) return dot(offset, flight.velocity) < (extent + radius) * swelling;
    if (kind < Kind::hollow_ball) return dot(flight.velocity, unit) < swelling;
    return dot(radial(offset), radial(flight.velocity)) + (extent - radius) * swelling > 0;
  };
  for (double step = std::max(0x1p-53 * std::sqrt(squared_norm(flight.velocity)), first_instant); approaches();
       step *= 2)
    flight.velocity = flight.velocity + unit * step;
}

}  // namespace carom
