#include "collide/surface.hpp"

#include <algorithm>
#include <cmath>

#include "collide/fall.hpp"
#include "collide/pair.hpp"

namespace carom {
namespace {

Vec3 unit_vector(const Vec3& vector) {
  const double length = std::sqrt(squared_norm(vector));
  return {vector[0] / length, vector[1] / length, vector[2] / length};
}

}  // namespace

double Surface::distance(const Vec3& offset) const {
  if (kind == Kind::plane) return dot(offset, normal);
  if (kind == Kind::ball) return std::sqrt(squared_norm(offset)) - extent;
  return std::sqrt(squared_norm(offset - along * std::clamp(dot(offset, along), 0.0, extent)));
}

Vec3 Surface::outward(const Vec3& offset) const {
  if (kind == Kind::ball) return unit_vector(offset);
  return kind == Kind::strip && dot(offset, normal) < 0 ? normal * -1 : normal;
}

double Surface::contact_time(const Flight& flight, const Vec3& origin_shift, const EpochParameters& epoch) const {
  const Vec3 offset = offset_of(flight.position, origin_shift, epoch);
  const double radius = flight.radius * epoch.scale(flight.time);
  const double swelling = flight.radius * epoch.growth;
  const auto delay_to_side = [&](const Vec3& side) {
    return time_to_close(dot(offset, side) - radius, dot(flight.velocity, side) - swelling, dot(epoch.gravity, side));
  };

  double delay = never;
  if (kind == Kind::plane) {
    delay = delay_to_side(normal);
  } else if (kind == Kind::ball) {
    delay = epoch.has_gravity ? delay_to_fixed_ball(offset, flight.velocity, extent + radius, swelling, epoch)
                              : scalar::delay_to_swelling_contact(offset, flight.velocity, extent + radius, swelling);
  } else {
    for (const Vec3& side : {normal, normal * -1}) {
      const double candidate = delay_to_side(side);
      if (!(candidate < delay)) continue;
      // The strip's plane is also reached by a particle that is beyond one of the ends, or on the other side.
      const Vec3 place = offset + (flight.velocity + (epoch.gravity * 0.5) * candidate) * candidate;
      const double progress = dot(place, along);
      if (progress >= 0 && progress <= extent && dot(place, side) > radius / 2) delay = candidate;
    }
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
  const Touch touch{start, unit, lever, std::abs(arriving), length, -dot(epoch.gravity, unit)};
  const auto [leaving, guarded] =
      law != nullptr ? leave_surface(ball, *law, touch, epoch)
                     : scalar::part_from_surface(start, time, touch.arriving, length, touch.pressing, epoch);
  flight.velocity = flight.velocity + axis * ((arriving + leaving) / squared_norm(axis));

  // The next prediction must see the ball leave, so this test repeats the arithmetic of contact_time().
  const auto approaches = [&] {
    if (kind != Kind::ball) return dot(flight.velocity, unit) < swelling;
    return dot(offset, flight.velocity) < (extent + flight.radius * epoch.scale(time)) * swelling;
  };
  for (double nudge = std::max(0x1p-53 * std::sqrt(squared_norm(flight.velocity)), first_instant); approaches();
       nudge *= 2)
    flight.velocity = flight.velocity + unit * nudge;
  return {ball.mass * (arriving + leaving) / length * epoch.pace(time), guarded};
}

void add_surfaces(const Obstacle& obstacle, std::uint32_t index, std::vector<Surface>& surfaces) {
  const auto add_ball = [&](const Vec3& centre, double radius) {
    const Vec3 corner{radius, radius, radius};
    surfaces.push_back(
        {.obstacle = index, .origin = centre, .extent = radius, .low = centre - corner, .high = centre + corner});
  };
  if (const auto* ball = std::get_if<FixedBall>(&obstacle)) {
    add_ball(ball->center, ball->radius);
  } else if (const auto* plane = std::get_if<Plane>(&obstacle)) {
    surfaces.push_back({Surface::Kind::plane, index, plane->point, 0, unit_vector(plane->normal)});
  } else {
    const auto& [from, to] = std::get<Segment>(obstacle);
    const Vec3 along = unit_vector(to - from);
    surfaces.push_back({.kind = Surface::Kind::strip,
                        .obstacle = index,
                        .origin = from,
                        .extent = std::sqrt(squared_norm(to - from)),
                        .normal = {-along[1], along[0], 0},
                        .along = along,
                        .low = per_axis_min(from, to),
                        .high = per_axis_max(from, to)});
    add_ball(from, 0);
    add_ball(to, 0);
  }
}

}  // namespace carom
