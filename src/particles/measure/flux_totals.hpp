#pragma once

#include <array>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// The momentum and the energy that have crossed the box, up to the state's time. Only the difference of two of these
/// means anything, and only if the epoch's `fluxes` have asked for the quantity all the while between them.
struct FluxTotals {
  /// The integral over time of the sum of m v v about the flow, by tensor_components, and the collisions' part of the
  /// same flux.
  std::array<double, tensor_components.size()> kinetic{};
  std::array<double, tensor_components.size()> virial{};
  Vec3 energy{};
  /// The sum of m x. Along an axis with walls, its change is the integral of the momentum.
  Vec3 mass_moment{};

  void transfer(Archive& archive) { archive(kinetic, virial, energy, mass_moment); }
};

/// This takes a pass over the particles, for the flights that are under way.
FluxTotals flux_totals(const State& state, Workers& workers);

/// Adds the flights that are under way to the tally. Call it just before they all end, with their epoch.
void tally_open_flights(State& state, Workers& workers);

/// What the energy of the pairs carries is counted from where they are as an epoch begins. Call this then.
void discount_moment_of_pairs(State& state, Workers& workers);

}  // namespace carom
