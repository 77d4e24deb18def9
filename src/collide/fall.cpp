#include "collide/fall.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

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

}  // namespace

double delay_to_fixed_ball(const Vec3& offset, const Vec3& velocity, double contact, double swelling,
                           const EpochParameters& epoch) {
  return Fall{offset, velocity, contact, swelling}.delay(epoch);
}

double delay_to_leave_ball(const Vec3& offset, const Vec3& velocity, const Vec3& gravity, double room, double swelling,
                           double longest) {
  const double gap = room * room - squared_norm(offset);
  const double slope = -2 * (dot(offset, velocity) + room * swelling);
  const double curve = swelling * swelling - squared_norm(velocity);
  const double pull = std::sqrt(squared_norm(gravity));
  if (pull == 0) return quadratic_fall(gap, slope, curve);

  // Most balls are too far from the wall to reach it in time, and need no search for a root.
  const double speed = std::sqrt(squared_norm(velocity));
  const double travel = (speed + std::abs(swelling) + pull * longest / 2) * longest;
  if (std::sqrt(squared_norm(offset)) + travel < room * (1 - 1e-9)) return never;

  // Within the limit the point moves further than the ball is wide, even if that has widened meanwhile.
  const double width = 3 * std::abs(room);
  const double outrun = speed + std::min(swelling, 0.0);
  const double lead = speed - std::min(swelling, 0.0);
  const double limit = outrun > 0 && outrun * outrun > 4 * pull * width
                           ? width / outrun
                           : (lead + std::sqrt(lead * lead + 2 * pull * width)) / pull;
  const std::array quartic{gap, slope, curve - dot(offset, gravity), -dot(velocity, gravity), -pull * pull / 4};
  return first_fall(quartic, limit);
}

}  // namespace carom
