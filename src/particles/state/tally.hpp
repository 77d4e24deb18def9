#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "collide/obstacle_field.hpp"
#include "collide/pair.hpp"
#include "collide/pair_terms.hpp"
#include "collide/step.hpp"
#include "collide/wall.hpp"
#include "numerics/exact_sum.hpp"
#include "particles/state/energy_tally.hpp"
#include "particles/state/event.hpp"
#include "particles/state/flux_tally.hpp"

namespace carom {

/// With more obstacles than this, the force on each is not measured, since the summary and the checkpoint would grow
/// too large.
inline constexpr std::size_t most_gauged_obstacles = 4096;

inline std::size_t gauged_obstacles(const BoxGeometry& geometry) {
  const std::size_t count = geometry.obstacles ? geometry.obstacles->obstacles().size() : 0;
  return count <= most_gauged_obstacles ? count : 0;
}

/// Totals over all events so far, from which pressures and rates are measured. The sums are exact, so threads may
/// collect their parts in any order, and adding an event with a `sign` of -1 takes it back without a trace.
struct Tally {
  std::int64_t collisions = 0;
  /// Collisions with obstacles are counted here too.
  std::int64_t wall_collisions = 0;
  std::int64_t guarded_collisions = 0;
  std::int64_t kicks = 0;
  /// The crossings of steps, and the bounces off steps and bonds.
  std::int64_t step_events = 0;
  /// These count as collisions with walls too.
  std::int64_t absorbed = 0;
  /// The latest of them, each with the sign that it was counted with. collect_absorptions() empties this.
  std::vector<std::pair<EventRecord, int>> absorptions;
  /// The sum over pair collisions of the separation times the momentum transferred, by tensor_components.
  std::array<ExactSum, tensor_components.size()> virial;
  /// By how much the virial's components below the diagonal exceed their mirror images, by off_diagonal.
  std::array<ExactSum, off_diagonal.size()> twist;
  std::array<ExactSum, wall_count> wall_impulse;
  /// The kinetic energy that each wall has given to the balls, that of spin included.
  std::array<ExactSum, wall_count> wall_heat;
  /// The size of all impulses on obstacles.
  ExactSum obstacle_impulse;
  /// The momentum that each obstacle has received. Only a State's own tally has these sums.
  std::vector<std::array<ExactSum, 3>> obstacle_momentum;
  /// A thread's tally, which is emptied after a few events, lists the obstacles and their momenta here instead.
  std::vector<std::pair<std::size_t, Vec3>> obstacle_hits;
  /// What `wall_collisions` was when the obstacles' sums were last carried.
  std::int64_t hits_at_carry = 0;
  FluxTally fluxes;
  /// The energy of all pairs in their bands. A thread's tally has only the change in it.
  ExactSum pair_energy;
  /// Unlike the other totals, these two cover the present epoch alone. The second sums each change in `pair_energy`
  /// times its time in the epoch, from which the integral of that energy follows by parts.
  EnergyTally energy;
  ExactSum timed_pair_energy;

  /// Carries out a collision, and counts it.
  void collide(const CollidingBall& a, const CollidingBall& b, double contact_factor, double time, const Vec3& shift,
               const EpochParameters& epoch, int sign);

  /// The same, but faster: only the counts change at once, and the rest is appended to `terms`, which must have room.
  [[gnu::always_inline]] void collide(const CollidingBall& a, const CollidingBall& b, double contact_factor,
                                      double time, const Vec3& shift, const EpochParameters& epoch, PairTerms& terms) {
    // Only an epoch with materials can have sleepers, spin or drag.
    if (epoch.materials) [[unlikely]] {
      collide(a, b, contact_factor, time, shift, epoch, 1);
      return;
    }
    std::optional<PairFluxes> carried;
    if (epoch.fluxes != Fluxes::none) carried.emplace(a, b, time, epoch);
    const PairImpulse impulse = carom::collide(a, b, contact_factor, time, shift, epoch);
    ++collisions;
    if (carried) carried->finish(a, b, impulse.separation, epoch);
    append(impulse, carried, time, terms);
  }

  /// Carries out the event of a pair at an end of its `band`, and counts it. Most of an event with the sign 1 may be
  /// left in `terms`, which must have room.
  BandEvent meet(const CollidingBall& a, const CollidingBall& b, BandId band, double time, const EpochParameters& epoch,
                 int sign, PairTerms& terms);

  /// Counts the change in a pair's energy at `time` on the epoch's clock. Negating both energies takes it back.
  void change_pair_energy(double before, double after, double time, const EpochParameters& epoch);

  /// Adds the `terms`, and empties them.
  void take(PairTerms& terms, const EpochParameters& epoch);

  /// `impulse` is the total that the rebound belongs to: one of `wall_impulse`, or `obstacle_impulse`.
  void add(const Rebound& rebound, ExactSum& impulse, int sign) {
    wall_collisions += sign;
    guarded_collisions += rebound.guarded ? sign : 0;
    impulse.add(rebound.impulse * sign);
  }

  /// Counts the change in energy by an event of one particle with `partner`: the `heat`, and the change in gravity's
  /// `power`. Call it only if the epoch's energy varies.
  void add_change(double time, double heat, double power, Partner partner, const EpochParameters& epoch) {
    energy.add(epoch.drag == 0 ? time : epoch.energy_clock(time), heat, power);
    if (epoch.drag != 0) heat *= epoch.pace(time) * epoch.pace(time);
    if (partner < kick_code) wall_heat[wall_of(partner)].add(heat);
  }

  void add_to_obstacle(std::size_t obstacle, const Vec3& momentum, int dimensions);

  /// All events but the thermostat's.
  [[nodiscard]] std::int64_t impacts() const { return collisions + wall_collisions + step_events; }
  [[nodiscard]] std::int64_t events() const { return impacts() + kicks; }

  /// Adds the tally of a thread.
  Tally& operator+=(const Tally& other);
  void carry();

 private:
  /// These two count what a pair's event has done: at once, or by way of the `terms`.
  void add_impulse(const PairImpulse& impulse, const std::optional<PairFluxes>& carried, double time,
                   const EpochParameters& epoch, int sign);
  [[gnu::always_inline]] void append(const PairImpulse& impulse, const std::optional<PairFluxes>& carried, double time,
                                     PairTerms& terms) {
    const std::size_t row = terms.count++;
    guarded_collisions += impulse.guarded ? 1 : 0;
    for (std::size_t k = 0; k < tensor_components.size(); ++k)
      terms.virial[k][row] = scalar::virial_of(impulse.separation, impulse.momentum, k, false);
    terms.heat[row] = impulse.heat;
    terms.timed_heat[row] = impulse.heat * time;
    if (!carried) return;
    for (std::size_t k = 0; k < tensor_components.size(); ++k) terms.carried_momentum[k][row] = carried->momentum[k];
    for (int axis = 0; axis < 3; ++axis) terms.carried_energy[axis][row] = carried->energy[axis];
  }

  /// Sleepers pass no force on, so this leaves the virial and the fluxes out.
  void collide_with_sleeper(const CollidingBall& ball, const CollidingBall& sleeper, double contact_factor, double time,
                            const Vec3& shift, const EpochParameters& epoch, int sign);
};

}  // namespace carom
