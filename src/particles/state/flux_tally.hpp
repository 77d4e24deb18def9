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

/// The momentum and the energy that the finished flights have carried, as far as the epoch's `fluxes` ask for them.
/// The flights that are under way are not in it; flux_totals() adds those.
struct FluxTally {
  /// The integral of the sum of m v v, by tensor_components. The virial is the collisions' part of this flux.
  std::array<ExactSum, tensor_components.size()> momentum;
  /// This includes the energy that collisions have handed from centre to centre.
  std::array<ExactSum, 3> energy;

  /// Counts a flight that ends at `time`. A negative `mass` takes it back.
  void add_flight(const Flight& flight, double mass, double time, const EpochParameters& epoch);

  /// Counts the two flights that a collision has ended. `a` and `b` hold the new ones, and `separation` points
  /// from b to a. Negative masses take the collision back.
  void add_pair(const std::array<Flight, 2>& before, const CollidingBall& a, const CollidingBall& b,
                const Vec3& separation, const EpochParameters& epoch);

  FluxTally& operator+=(const FluxTally& other);
  void carry();
  void transfer(Archive& archive) { archive(momentum, energy); }
};

}  // namespace carom
