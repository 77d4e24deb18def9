#pragma once

#include <array>
#include <cstdint>

#include "collide/pair_rule.hpp"
#include "collide/wall.hpp"
#include "numerics/exact_sum.hpp"
#include "particles/state/energy_tally.hpp"

namespace carom {

/// Totals over all events so far, from which pressures and rates are measured. The sums are exact, so threads may
/// collect their parts in any order, and adding an event with a `sign` of -1 takes it back without a trace.
struct Tally {
  std::int64_t collisions = 0;
  /// Collisions with obstacles are counted here too.
  std::int64_t wall_collisions = 0;
  std::int64_t guarded_collisions = 0;
  std::int64_t kicks = 0;
  /// The sum over pair collisions of the separation times the momentum transferred, by tensor_components.
  std::array<ExactSum, tensor_components.size()> virial;
  std::array<ExactSum, wall_count> wall_impulse;
  ExactSum obstacle_impulse;
  /// Unlike the other totals, this covers the present epoch alone.
  EnergyTally energy;

  [[gnu::always_inline]] void add(const PairImpulse& impulse, double time, const EpochParameters& epoch, int sign) {
    collisions += sign;
    guarded_collisions += impulse.guarded ? sign : 0;
    const Vec3& separation = impulse.separation;
    const Vec3 momentum = impulse.momentum * sign;
    const auto add_components = [&](std::size_t first) {
      for (std::size_t k = first; k < first + 3; ++k) {
        virial[k].add(separation[tensor_components[k].first] * momentum[tensor_components[k].second]);
      }
    };
    add_components(0);
    if (epoch.dimensions == 3) add_components(3);
    if (epoch.pairs_change_energy()) energy.add(time, impulse.heat * sign, 0);
  }

  /// `impulse` is the total that the rebound belongs to: one of `wall_impulse`, or `obstacle_impulse`.
  void add(const Rebound& rebound, ExactSum& impulse, int sign) {
    wall_collisions += sign;
    guarded_collisions += rebound.guarded ? sign : 0;
    impulse.add(rebound.impulse * sign);
  }

  /// Counts the change in energy by an event of one particle, which had the velocity `before` and has now begun
  /// `flight`.
  void add_change(const Flight& flight, const Vec3& before, double mass, const EpochParameters& epoch, int sign) {
    if (!epoch.energy_varies) return;
    const auto [heat, power] = scalar::energy_change(before, flight.velocity, mass * sign, epoch);
    energy.add(flight.time, heat, power);
  }

  [[nodiscard]] std::int64_t events() const { return collisions + wall_collisions + kicks; }

  Tally& operator+=(const Tally& other) {
    collisions += other.collisions;
    wall_collisions += other.wall_collisions;
    guarded_collisions += other.guarded_collisions;
    kicks += other.kicks;
    for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += other.virial[k];
    for (std::size_t k = 0; k < wall_impulse.size(); ++k) wall_impulse[k] += other.wall_impulse[k];
    obstacle_impulse += other.obstacle_impulse;
    energy += other.energy;
    return *this;
  }

  void carry() {
    for (ExactSum& sum : virial) sum.carry();
    for (ExactSum& sum : wall_impulse) sum.carry();
    obstacle_impulse.carry();
  }
};

}  // namespace carom
