#include "particles/state/tally.hpp"

#include <span>

#include "collide/drag_clock.hpp"
#include "collide/sleeper.hpp"

namespace carom {

void Tally::collide(const CollidingBall& a, const CollidingBall& b, double contact_factor, double time,
                    const Vec3& shift, const EpochParameters& epoch, int sign) {
  if (is_asleep(b.flight, epoch)) {
    collide_with_sleeper(a, b, contact_factor, time, shift, epoch, sign);
    return;
  }
  if (is_asleep(a.flight, epoch)) {
    collide_with_sleeper(b, a, contact_factor, time, shift * -1, epoch, sign);
    return;
  }
  const CollidingBall counted_a{a.flight, a.mass * sign};
  const CollidingBall counted_b{b.flight, b.mass * sign};
  std::optional<PairFluxes> carried;
  if (epoch.fluxes != Fluxes::none) carried.emplace(counted_a, counted_b, time, epoch);
  const PairImpulse impulse = carom::collide(a, b, contact_factor, time, shift, epoch);
  collisions += sign;
  if (carried) carried->finish(counted_a, counted_b, impulse.separation, epoch);
  add_impulse(impulse, carried, time, epoch, sign);
}

BandEvent Tally::meet(const CollidingBall& a, const CollidingBall& b, BandId band, double time,
                      const EpochParameters& epoch, int sign, PairTerms& terms) {
  const CollidingBall counted_a{a.flight, a.mass * sign};
  const CollidingBall counted_b{b.flight, b.mass * sign};
  std::optional<PairFluxes> carried;
  if (epoch.fluxes != Fluxes::none) carried.emplace(counted_a, counted_b, time, epoch);
  const BandEvent event = meet_end_of_band(a, b, band, time, epoch);
  (event.kind == PairEvent::core ? collisions : step_events) += sign;
  if (carried) carried->finish(counted_a, counted_b, event.impulse.separation, epoch);

  if (event.band != band) {
    const double before = (*epoch.bands)[band].energy * sign;
    const double after = (*epoch.bands)[event.band].energy * sign;
    change_pair_energy(before, after, time, epoch);
    // Each ball carries half of the pair's energy. FluxTally says how that is summed.
    if (epoch.fluxes == Fluxes::momentum_and_energy)
      carried->energy = carried->energy - (a.flight.position + b.flight.position) * ((after - before) / 2);
  }
  if (sign < 0 || epoch.materials) {
    add_impulse(event.impulse, carried, time, epoch, sign);
  } else {
    append(event.impulse, carried, time, terms);
  }
  return event;
}

void Tally::change_pair_energy(double before, double after, double time, const EpochParameters& epoch) {
  // Their difference would be rounded, and the total would then depend on the way to the present bands.
  pair_energy.add(after);
  pair_energy.add(-before);
  timed_pair_energy.add((after - before) * (epoch.drag == 0 ? time : real_time(time, epoch.drag)));
}

void Tally::add_impulse(const PairImpulse& impulse, const std::optional<PairFluxes>& carried, double time,
                        const EpochParameters& epoch, int sign) {
  guarded_collisions += impulse.guarded ? sign : 0;
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k)
    virial[k].add(scalar::virial_of(impulse.separation, impulse.momentum, k, epoch.has_spin()) * sign);
  for (std::size_t k = 0; k < off_diagonal_size(epoch.dimensions) && epoch.has_spin(); ++k)
    twist[k].add(scalar::twist_of(impulse.separation, impulse.momentum, off_diagonal[k]) * sign);
  if (epoch.pairs_change_energy()) energy.add(epoch.energy_clock(time), impulse.heat * sign, 0);
  if (carried) fluxes.add(*carried, epoch);
}

void Tally::collide_with_sleeper(const CollidingBall& ball, const CollidingBall& sleeper, double contact_factor,
                                 double time, const Vec3& shift, const EpochParameters& epoch, int sign) {
  const Vec3 before = velocity_at(ball.flight, time, epoch);
  collisions += sign;
  guarded_collisions += hit_sleeper(ball, sleeper, contact_factor, time, shift, epoch) ? sign : 0;
  const auto of_ball = scalar::energy_change(before, ball.flight.velocity, ball.mass * sign, epoch);
  energy.add(time, of_ball.heat, of_ball.power);
  if (is_asleep(sleeper.flight, epoch)) return;
  const auto of_sleeper = scalar::energy_change(Vec3{}, sleeper.flight.velocity, sleeper.mass * sign, epoch);
  energy.add(time, of_sleeper.heat, of_sleeper.power);
  energy.add_waking(time, sleeper.mass * sign * squared_norm(epoch.gravity));
}

void Tally::take(PairTerms& terms, const EpochParameters& epoch) {
  if (terms.count == 0) return;
  const auto filled = [&](PairTerms::Column& column) { return std::span(column).first(terms.count); };
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) {
    virial[k].add(filled(terms.virial[k]));
    if (epoch.fluxes != Fluxes::none) fluxes.momentum[k].add(filled(terms.carried_momentum[k]));
  }
  for (std::size_t k = 0; k < off_diagonal_size(epoch.dimensions) && epoch.has_spin(); ++k)
    twist[k].add(filled(terms.twist[k]));
  for (int axis = 0; axis < epoch.dimensions && epoch.fluxes == Fluxes::momentum_and_energy; ++axis)
    fluxes.energy[axis].add(filled(terms.carried_energy[axis]));
  if (epoch.pairs_change_energy()) energy.add(filled(terms.heat), filled(terms.timed_heat));
  terms.count = 0;
}

void Tally::add_to_obstacle(std::size_t obstacle, const Vec3& momentum, int dimensions) {
  if (obstacle_momentum.empty()) {
    obstacle_hits.emplace_back(obstacle, momentum);
    return;
  }
  for (int axis = 0; axis < dimensions; ++axis) obstacle_momentum[obstacle][axis].add(momentum[axis]);
}

Tally& Tally::operator+=(const Tally& other) {
  collisions += other.collisions;
  wall_collisions += other.wall_collisions;
  guarded_collisions += other.guarded_collisions;
  kicks += other.kicks;
  step_events += other.step_events;
  absorbed += other.absorbed;
  absorptions.insert(absorptions.end(), other.absorptions.begin(), other.absorptions.end());
  for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += other.virial[k];
  for (std::size_t k = 0; k < twist.size(); ++k) twist[k] += other.twist[k];
  for (std::size_t k = 0; k < wall_impulse.size(); ++k) {
    wall_impulse[k] += other.wall_impulse[k];
    wall_heat[k] += other.wall_heat[k];
  }
  obstacle_impulse += other.obstacle_impulse;
  for (const auto& [obstacle, momentum] : other.obstacle_hits) add_to_obstacle(obstacle, momentum, 3);
  pair_energy += other.pair_energy;
  timed_pair_energy += other.timed_pair_energy;
  energy += other.energy;
  fluxes += other.fluxes;
  return *this;
}

void Tally::carry() {
  for (ExactSum& sum : virial) sum.carry();
  for (ExactSum& sum : twist) sum.carry();
  for (ExactSum& sum : wall_impulse) sum.carry();
  for (ExactSum& sum : wall_heat) sum.carry();
  obstacle_impulse.carry();
  pair_energy.carry();
  fluxes.carry();
  // These sums may be many, and have room for two thousand times as many terms.
  if (wall_collisions - hits_at_carry < std::int64_t{1} << 30U) return;
  hits_at_carry = wall_collisions;
  for (auto& momentum : obstacle_momentum) {
    for (ExactSum& sum : momentum) sum.carry();
  }
}

}  // namespace carom
