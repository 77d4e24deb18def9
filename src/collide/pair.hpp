#pragma once

#include <optional>

#include "collide/flight.hpp"
#include "collide/pair_rule.hpp"

// When and how two particles collide, for one pair at a time. The vector kernels are made from the same definitions.
namespace carom {

namespace scalar {
#include "collide/generic/contact_time-inl.hpp"
}  // namespace scalar

/// The PairMotion of two flights. `contact_factor`, here and below, is the one that the ContactTable gives the pair.
class RelativeMotion : public scalar::PairMotion<double, 3> {
 public:
  [[gnu::always_inline]] RelativeMotion(const Flight& a, const Flight& b, double contact_factor,
                                        const EpochParameters& epoch)
      : PairMotion(a, b, (a.radius + b.radius) * contact_factor, epoch) {}
};

/// The shift of the image of b that a hits at exactly `time`; nothing if a prediction of that hit no longer holds.
/// Of several images, the lowest shift as seen from the partner with the lower id goes first.
template <bool MaySleep = true>
[[gnu::always_inline]] inline std::optional<Vec3> shift_of_hit(const Flight& a, const Flight& b, double contact_factor,
                                                               double time, bool a_has_lower_id,
                                                               const EpochParameters& epoch) {
  const scalar::PairMotion<double, 3, EpochParameters, MaySleep> motion(a, b, (a.radius + b.radius) * contact_factor,
                                                                        epoch);
  if (epoch.touching_images.size() == 1) {
    const Vec3 nearest = motion.nearest_shift(time);
    return motion.contact_time(nearest) == time ? std::optional(nearest) : std::nullopt;
  }
  for (const Vec3& offset : epoch.touching_images) {
    const Vec3 shift = motion.nearest_shift(time, a_has_lower_id ? offset : offset * -1);
    if (motion.contact_time(shift) == time) return shift;
  }
  return std::nullopt;
}

/// Starts both particles' next flights with a collision at `time`, by the epoch's rule.
inline PairImpulse collide(const CollidingBall& a, const CollidingBall& b, double contact_factor, double time,
                           const Vec3& shift, const EpochParameters& epoch) {
  return epoch.pair_rule->collide(a, b, contact_factor, time, shift, epoch);
}

}  // namespace carom
