#pragma once

#include "collide/band.hpp"
#include "collide/pair.hpp"

// When and how a pair meets the steps of its potential or the ends of its bond, for one pair at a time.
namespace carom {

namespace scalar {
#include "collide/generic/band_time-inl.hpp"
}  // namespace scalar

/// The BandMotion of two flights.
class MotionInBand : public scalar::BandMotion<double, 3> {
 public:
  [[gnu::always_inline]] MotionInBand(const Flight& a, const Flight& b, BandId band, const EpochParameters& epoch)
      : BandMotion(a, b, (*epoch.bands)[band].inner, (*epoch.bands)[band].outer, epoch) {}

  /// When the pair reaches an end of its band, in the image that is nearest at `time`.
  [[nodiscard, gnu::always_inline]] double end_time_near(double time) const { return end_time(nearest_shift(time)); }
};

/// What a pair has done at an end of its band, and the band that it is in afterwards.
struct BandEvent {
  PairImpulse impulse;
  PairEvent kind;
  BandId band;
};

/// Starts both particles' next flights with the event at `time`, at which they are at an end of their `band`. Hard
/// cores collide by the epoch's rule.
BandEvent meet_end_of_band(const CollidingBall& a, const CollidingBall& b, BandId band, double time,
                           const EpochParameters& epoch);

}  // namespace carom
