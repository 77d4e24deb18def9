#include "collide/surface.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "collide/pair.hpp"
#include "numerics/polynomial.hpp"

namespace carom {
namespace {

struct Span {
  double begin;
  double end;
};

/// The span of time in which a body that is thrown up from `height` is above zero. It may begin in the past.
std::optional<Span> time_aloft(double height, double rising, double gravity) {
  const double discriminant = rising * rising + 2 * gravity * height;
  if (!(discriminant > 0)) return std::nullopt;
  const double sum = rising + std::copysign(std::sqrt(discriminant), rising);
  const auto [begin, end] = std::minmax({sum / gravity, -2 * height / sum});
  return Span{begin, end};
}

/// The span of time in which a point in uniform motion is within `radius` of the origin.
std::optional<Span> time_within(const Vec3& position, const Vec3& velocity, double radius) {
  const double squared_speed = squared_norm(velocity);
  if (squared_speed == 0)
    return squared_norm(position) < radius * radius ? std::optional(Span{0, never}) : std::nullopt;
  const double discriminant = radius * radius * squared_speed - squared_norm(cross(position, velocity));
  if (!(discriminant > 0)) return std::nullopt;
  const double nearest = -dot(position, velocity);
  return Span{(nearest - std::sqrt(discriminant)) / squared_speed, (nearest + std::sqrt(discriminant)) / squared_speed};
}

/// A falling particle and a fixed ball, whose contact distance is `contact` + `swelling` t.
struct Fall {
  Vec3 offset;
  Vec3 velocity;
  double contact;
  double swelling;

  /// The gap is a quartic in time. It is expanded about the span's beginning, because its terms would cancel if it were
  /// expanded about a time at which the particle is far away.
  [[nodiscard]] double delay_in(const Span& span, const Vec3& gravity) const {
    if (!(span.begin < span.end)) return never;
    const Vec3 place = offset + (velocity + (gravity * 0.5) * span.begin) * span.begin;
    const Vec3 motion = velocity + gravity * span.begin;
    const double distance = contact + swelling * span.begin;
    const std::array quartic{squared_norm(place) - distance * distance, 2 * (dot(place, motion) - distance * swelling),
                             squared_norm(motion) + dot(place, gravity) - swelling * swelling, dot(motion, gravity),
                             squared_norm(gravity) / 4};
    return span.begin + first_fall(quartic, span.end - span.begin);
  }

  /// The quartic is solved only while the particle is inside an upright cylinder around the ball. A parabola passes
  /// through that cylinder at most twice, and usually not at all.
  [[nodiscard]] double delay(const EpochParameters& epoch) const {
    const double reach = 1.25 * contact;  // No epoch lets radii grow that much.
    const Vec3 up = epoch.gravity * (-1 / epoch.gravity_size);
    const double height = dot(offset, up);
    const double rising = dot(velocity, up);
    const auto beside = time_within(offset - up * height, velocity - up * rising, reach);
    const auto over_bottom = time_aloft(height + reach, rising, epoch.gravity_size);
    if (!beside || !over_bottom) return never;
    const Span inside{std::max({0.0, beside->begin, over_bottom->begin}), std::min(beside->end, over_bottom->end)};
    const auto over_top = time_aloft(height - reach, rising, epoch.gravity_size);
    if (!over_top) return delay_in(inside, epoch.gravity);
    const double on_the_way_up = delay_in({inside.begin, std::min(inside.end, over_top->begin)}, epoch.gravity);
    return on_the_way_up < never ? on_the_way_up
                                 : delay_in({std::max(inside.begin, over_top->end), inside.end}, epoch.gravity);
  }
};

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
    delay = epoch.has_gravity ? Fall{offset, flight.velocity, extent + radius, swelling}.delay(epoch)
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

Rebound Surface::bounce(Flight& flight, double mass, double time, const Vec3& origin_shift,
                        const EpochParameters& epoch) const {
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
  const auto [leaving, guarded] =
      scalar::part_from_surface(start, time, std::abs(arriving), length, -dot(epoch.gravity, unit), epoch);
  flight.velocity = flight.velocity + axis * ((arriving + leaving) / squared_norm(axis));

  // The next prediction must see the ball leave, so this test repeats the arithmetic of contact_time().
  const auto approaches = [&] {
    if (kind != Kind::ball) return dot(flight.velocity, unit) < swelling;
    return dot(offset, flight.velocity) < (extent + flight.radius * epoch.scale(time)) * swelling;
  };
  for (double nudge = std::max(0x1p-53 * std::sqrt(squared_norm(flight.velocity)), first_instant); approaches();
       nudge *= 2)
    flight.velocity = flight.velocity + unit * nudge;
  return {mass * (arriving + leaving) / length, guarded};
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
