#pragma once

#include <array>

#include "collide/flight.hpp"
#include "collide/pair_rule.hpp"
#include "core/archive.hpp"
#include "numerics/exact_sum.hpp"

namespace carom {

namespace scalar {
#include "collide/generic/flux-inl.hpp"
}  // namespace scalar

/// What two flights that end in a collision have carried, with the energy that the collision has handed over. Negative
/// masses give the terms that take it back.
struct PairFluxes {
  /// Takes the flights before the collision.
  [[gnu::always_inline]] PairFluxes(const CollidingBall& a, const CollidingBall& b, double time,
                                    const EpochParameters& epoch) {
    const auto of_a = scalar::carried_momentum(a.flight, a.mass, time, epoch);
    const auto of_b = scalar::carried_momentum(b.flight, b.mass, time, epoch);
    for (std::size_t k = 0; k < momentum.size(); ++k) momentum[k] = of_a[k] + of_b[k];
    if (epoch.fluxes != Fluxes::momentum_and_energy) return;
    energy = scalar::carried_energy(a.flight, a.mass, time) + scalar::carried_energy(b.flight, b.mass, time);
    imbalance = scalar::energy_imbalance(a.flight, a.mass, b.flight, b.mass);
  }

  /// Takes the flights after it. `separation` points from b to a.
  void finish(const CollidingBall& a, const CollidingBall& b, const Vec3& separation, const EpochParameters& epoch) {
    if (epoch.fluxes != Fluxes::momentum_and_energy) return;
    energy = energy + separation * (scalar::energy_imbalance(a.flight, a.mass, b.flight, b.mass) - imbalance);
  }

  std::array<double, tensor_components.size()> momentum;
  Vec3 energy{};
  double imbalance = 0;
};

/// The momentum and the energy that the finished flights have carried, as far as the epoch's `fluxes` ask for them.
/// The flights that are under way are not in it; flux_totals() adds those.
struct FluxTally {
  /// The integral of the sum of m v v, by tensor_components. The virial is the collisions' part of this flux.
  std::array<ExactSum, tensor_components.size()> momentum;
  /// This includes the energy that collisions have handed from centre to centre. The energy of pairs is integrated by
  /// parts: what it has carried is the change in its first moment, less each step's change times its place.
  std::array<ExactSum, 3> energy;

  /// Counts a flight that ends at `time`. A negative `mass` takes it back.
  void add_flight(const Flight& flight, double mass, double time, const EpochParameters& epoch);

  void add(const PairFluxes& terms, const EpochParameters& epoch);

  FluxTally& operator+=(const FluxTally& other);
  void carry();
  void transfer(Archive& archive) { archive(momentum, energy); }
};

}  // namespace carom
