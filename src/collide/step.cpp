#include "collide/step.hpp"

#include <algorithm>
#include <cmath>

namespace carom {
namespace {

/// A pair that met an outer end at no angle would slide along it in endless bounces. So it leaves at this angle at
/// least, at its old speed. One bounce in 10^8 is shallower, and the path then gets deeper into the band than a start
/// may lie outside it.
constexpr double least_angle = 0x1p-13;

/// Two balls at a step. Normal speeds are multiplied by the distance between the centres, which spares a square root.
class PairAtStep {
 public:
  /// Both flights must have been moved to the event. `parting` is the normal speed at which growth moves the step.
  PairAtStep(const CollidingBall& a, const CollidingBall& b, const Vec3& separation, const Vec3& shift, double parting,
             const EpochParameters& epoch)
      : a_(a.flight),
        b_(b.flight),
        epoch_(epoch),
        separation_(separation),
        shift_(shift),
        squared_distance_(squared_norm(separation)),
        parting_(parting),
        // Equal masses cancel exactly; see push_apart().
        weight_a_(a.mass == b.mass ? 1 : a.mass),
        weight_b_(a.mass == b.mass ? 1 : b.mass),
        mass_a_(a.mass),
        inverse_mass_(1 / a.mass + 1 / b.mass) {}

  /// Lets the pair try to climb by `energy`, which may be negative or infinite. `side` is 1 at the outer end of its
  /// band, and -1 at the inner. Returns whether it has crossed.
  bool climb(double energy, double side) {
    const double closing = std::max(side * radial(), 0.0);
    const double needed = 2 * energy * inverse_mass_ * squared_distance_;
    const bool crosses = needed <= 0 || closing * closing > needed;
    if (!crosses) {
      push(-side * (closing + (side > 0 ? steepened(closing) : closing)));
    } else if (needed != 0) {
      // The difference of the two speeds would cancel where the step is low.
      push(-side * needed / (closing + std::sqrt(closing * closing - needed)));
    }
    nudge(crosses ? side : -side);
    return crosses;
  }

  [[nodiscard]] PairImpulse impulse(double pace) const { return {separation_, momentum_ * pace, heat_, false}; }

 private:
  [[nodiscard]] Vec3 velocity() const { return scalar::velocity_from_image(a_.velocity - b_.velocity, shift_, epoch_); }
  /// The normal speed relative to the step.
  [[nodiscard]] double radial() const { return dot(separation_, velocity()) - parting_; }

  /// Adds `direction` times `change`, over the squared distance, to the relative velocity.
  void kick(const Vec3& direction, double change) {
    const double share = change / (squared_distance_ * weight_a_ + squared_distance_ * weight_b_);
    const double strength = share * (weight_b_ * mass_a_);
    const Vec3 before = velocity();
    a_.velocity = a_.velocity + direction * (share * weight_b_);
    b_.velocity = b_.velocity - direction * (share * weight_a_);
    momentum_ = momentum_ + direction * strength;
    heat_ += strength * dot(direction, before + velocity()) * 0.5;
  }

  void push(double change) { kick(separation_, change); }

  /// Returns the normal speed with which the pair leaves an outer end, and takes any excess over `closing` from its
  /// sideways motion.
  double steepened(double closing) {
    const double squared_sideways = scalar::squared_cross(separation_, velocity());
    const double squared_least = least_angle * least_angle * squared_sideways;
    if (closing * closing >= squared_least) [[likely]]
      return closing;
    const Vec3 sideways = velocity() * squared_distance_ - separation_ * dot(separation_, velocity());
    const double loss = (squared_least - closing * closing) / squared_sideways;
    kick(sideways, -loss / (1 + std::sqrt(1 - loss)));
    return std::sqrt(squared_least);
  }

  /// The stored velocities must show the pair moving the way that it has gone, or its event would repeat for ever.
  void nudge(double direction) {
    if (!(direction * radial() < 0)) [[likely]]
      return;
    const double speed = std::sqrt(squared_norm(a_.velocity)) + std::sqrt(squared_norm(b_.velocity));
    for (double step = std::max(0x1p-53 * speed / std::sqrt(squared_distance_), first_instant);
         direction * radial() < 0; step *= 2) {
      a_.velocity = a_.velocity + separation_ * (direction * step);
      b_.velocity = b_.velocity - separation_ * (direction * step);
    }
  }

  Flight& a_;
  Flight& b_;
  const EpochParameters& epoch_;
  Vec3 separation_;
  Vec3 shift_;
  double squared_distance_;
  double parting_;
  double weight_a_;
  double weight_b_;
  double mass_a_;
  double inverse_mass_;
  Vec3 momentum_{};
  double heat_ = 0;
};

}  // namespace

BandEvent meet_end_of_band(const CollidingBall& a, const CollidingBall& b, BandId band, double time,
                           const EpochParameters& epoch) {
  const BandTable& bands = *epoch.bands;
  const Band& own = bands[band];
  const Vec3 apart = position_at(a.flight, time, epoch) - position_at(b.flight, time, epoch);
  const Vec3 shift = scalar::periods_in(apart, {}, time, epoch);
  const Vec3 separation = scalar::from_image(apart, shift, time, epoch);

  // A band is far wider than rounding, so the distance tells which end this is.
  const double unit = own.is_bond() ? 1 : a.flight.radius + b.flight.radius;
  const double rate = own.is_bond() ? 0 : epoch.growth;
  const double middle = (own.inner + own.outer) * unit * (1 + rate * time) / 2;
  const bool is_outer = own.captures() && squared_norm(separation) > middle * middle;
  if (!is_outer && own.reaches_core) return {collide(a, b, own.inner, time, shift, epoch), PairEvent::core, band};

  move_to(a.flight, time, epoch);
  move_to(b.flight, time, epoch);
  const double end = (is_outer ? own.outer : own.inner) * unit;
  PairAtStep pair(a, b, separation, shift, (end * (1 + rate * time)) * (end * rate), epoch);
  const auto beyond = static_cast<BandId>(is_outer ? band - 1 : band + 1);
  // Under drag, the flights' velocities exceed the true ones by the pace.
  const double pace = epoch.pace(time);
  const double rise = own.is_bond() ? never : (bands[beyond].energy - own.energy) / (pace * pace);
  if (pair.climb(rise, is_outer ? 1 : -1))
    return {pair.impulse(pace), is_outer ? PairEvent::step_out : PairEvent::step_in, beyond};
  return {pair.impulse(pace), own.is_bond() ? PairEvent::bond : PairEvent::step_bounce, band};
}

}  // namespace carom
