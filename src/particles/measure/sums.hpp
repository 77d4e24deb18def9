#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// Sums over all particles now. They are taken in parallel but in a fixed order, so threads cannot change their bits.
namespace carom {

/// The totals over all particles at one instant. One pass through memory yields them all, since the pass costs far more
/// than the arithmetic. Under shear, velocities and spins are taken about the flow.
struct Sums {
  double mass = 0;
  /// That of translation.
  double kinetic_energy = 0;
  double rotational_energy = 0;
  /// That of gravity along the axes with walls.
  double potential_energy = 0;
  Vec3 momentum{};
  /// The centre of mass's velocity, along the axes where that is conserved.
  Vec3 drift{};
  /// The degrees of freedom that the temperature counts.
  double freedoms = 0;
  /// This is empty if the conserved components of momentum leave no degree of freedom.
  std::optional<double> temperature;
  /// The kinetic part of the pressure tensor times the volume, by tensor_components. Its trace is d N T.
  std::array<double, tensor_components.size()> kinetic_stress{};

  /// The sum of m x v along each axis, with x from the middle of the box. Sound between walls makes it swing.
  Vec3 expansion{};
  /// The sum of (m v^2)^2 over the square of the sum of m v^2. It shows how far the speeds are from Maxwell's.
  double energy_spread = 0;

  /// The number of the sleepers, and their mass.
  std::int64_t sleeping = 0;
  double sleeping_mass = 0;

  /// The potential energy along periodic axes, which falls without end in a steady flow.
  double periodic_energy = 0;
  /// As FluxTotals::kinetic. It is summed only under shear.
  std::array<double, tensor_components.size()> carried{};

  /// That of all pairs in wells and steps.
  double pair_energy = 0;

  [[nodiscard]] double total_energy() const {
    return kinetic_energy + potential_energy + rotational_energy + periodic_energy + pair_energy;
  }
};

/// What a `drift` adds to the component `k` of the sum of m v v, for particles of this total momentum and mass.
inline double flux_of_drift(std::size_t k, const Vec3& drift, const Vec3& momentum, double mass) {
  const auto [row, column] = tensor_components[k];
  return (momentum[row] - mass * drift[row]) * drift[column] + drift[row] * momentum[column];
}

Sums sum_particles(const State& state, Workers& workers);

/// The integral of Sums::kinetic_stress over a `duration` that ends now. `carried` is that of the sum of m v v, and
/// `moved` that of the momentum, which is read only along the axes where it is not conserved.
std::array<double, tensor_components.size()> kinetic_stress_integral(
    std::array<double, tensor_components.size()> carried, Vec3 moved, double duration, const State& state,
    const Sums& sums);

std::uint64_t hash_particles(const State& state, Workers& workers);

double filled_volume(const State& state, Workers& workers);

/// The share of the open volume between the walls, where those are now, that the particles fill.
double packing_fraction_of(const State& state, Workers& workers);
double packing_fraction_of(const State& state);

}  // namespace carom
