#include "collide/rebound.hpp"

#include <algorithm>
#include <cmath>

#include "collide/side_state.hpp"

namespace carom {
namespace {

/// Stands in for the epoch in part_from_surface(), with the restitution of one impact, and with the guard's speed and
/// time on the clock that drag has slowed.
struct ImpactRule {
  double wall_restitution;
  double collapse_time;
  double elastic_speed;
  double hop_time;
  double gravity_size;
  bool inelastic;

  [[nodiscard]] bool is_inelastic() const { return inelastic; }
};

/// Applies the friction, and returns the energy that it has taken.
double rub(const CollidingBall& ball, const ContactLaw<double>& law, const Touch& touch, double normal_impulse,
           const EpochParameters& epoch) {
  Flight& flight = ball.flight;
  const double radius = flight.radius * epoch.scale(flight.time);
  const Vec3 separation = touch.normal * (radius * touch.lever);
  const scalar::Yielding<double> own{1 / ball.mass, 1,
                                     1 / (epoch.inertia_of(ball.species) * ball.mass * radius * radius)};
  const Vec3 spin = spin_of(ball, epoch);
  const Vec3 velocity = flight.velocity - touch.sliding - scalar::turning_velocity(spin, separation);
  const auto [impulse, loss] =
      scalar::friction_between(own, {}, velocity, separation, normal_impulse, law.grip, law.friction);
  flight.velocity = flight.velocity + impulse * own.inverse_mass;
  std::ranges::copy(spin - scalar::moment_of(impulse, separation) * own.turning, ball.side);
  return loss;
}

}  // namespace

scalar::Parting<double> leave_surface(const CollidingBall& ball, const ContactLaw<double>& law, const Touch& touch,
                                      const EpochParameters& epoch) {
  const double time = ball.flight.time;
  const double pace = epoch.pace(time);
  const double unit = touch.unit;
  const ImpactRule rule{.wall_restitution = scalar::restitution_at(law, touch.arriving * pace, unit),
                        .collapse_time = epoch.collapse_time * pace,
                        .elastic_speed = epoch.elastic_speed / pace,
                        .hop_time = epoch.hop_time,
                        .gravity_size = epoch.gravity_size,
                        .inelastic = epoch.is_inelastic()};
  auto parting = scalar::part_from_surface(touch.start, time, touch.arriving, unit, touch.pressing, rule);
  if (const double driven = rule.wall_restitution * touch.arriving + 2 * law.extra_speed * unit / pace;
      driven > parting.speed)
    parting = {driven, false};
  if (law.grip == 0 || !epoch.has_spin()) return parting;
  // In a corner or a wedge, friction can throw a ball from one surface into the other and back, for ever and in no
  // time.
  const bool is_guarded = epoch.elastic_speed > 0 || epoch.collapse_time > 0;
  if (is_guarded && scalar::follows_at_once(touch.start, time, touch.arriving, ball.flight.radius * unit))
    return parting;

  const double loss = rub(ball, law, touch, ball.mass * (touch.arriving + parting.speed) / unit, epoch);
  const double slowest =
      scalar::guarded_parting(touch.arriving, 2 * loss / ball.mass * unit * unit, rule.elastic_speed * unit);
  return slowest > parting.speed ? scalar::Parting<double>{slowest, true} : parting;
}

}  // namespace carom
