#pragma once

#include "carom/particles/observables.hpp"
#include "numerics/block_series.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Where each integral over time lies in a block of the PressureGauge.
namespace integral {

// These integrals are exact.
inline constexpr std::size_t duration = 0;
inline constexpr std::size_t temperature = 1;
/// The number of collisions, in which one between two particles counts twice.
inline constexpr std::size_t hits = 2;
inline constexpr std::size_t virial = 3;
inline constexpr std::size_t wall_impulse = virial + tensor_components.size();
inline constexpr std::size_t volume = wall_impulse + wall_count;
/// The area of the box's cross section at right angles to each axis.
inline constexpr std::size_t area = volume + 1;

// These are the changes over the block in the Sums of the same names, for each axis.
inline constexpr std::size_t momentum = area + 3;
inline constexpr std::size_t expansion = momentum + 3;

// These are estimated from samples of the Sums of the same names.
inline constexpr std::size_t kinetic_stress = expansion + 3;
inline constexpr std::size_t potential_energy = kinetic_stress + tensor_components.size();
inline constexpr std::size_t energy_spread = potential_energy + 1;

/// This is exact too. It is the change in the Tally's sums of that name.
inline constexpr std::size_t twist = energy_spread + 1;

/// These are kept only where the number of particles can change: the integrals of that number, and of it times the
/// temperature, and how many have been absorbed.
inline constexpr std::size_t particles = twist + off_diagonal.size();
inline constexpr std::size_t heat = particles + 1;
inline constexpr std::size_t absorbed = heat + 1;

/// The exact integral of the energy of all pairs in wells and steps.
inline constexpr std::size_t pair_energy = absorbed + 1;

inline constexpr std::size_t count = pair_energy + 1;

}  // namespace integral

using GaugeSeries = BlockSeries<integral::count>;
using Integrals = GaugeSeries::Integrals;

/// What average_blocks() needs to know about the run.
struct Averaging {
  /// Whether there is a steady state at all. Without one, there are no errors and no transient.
  bool can_settle;
  bool finds_transient;
  bool has_temperature;
};

/// The averages over the closed blocks and the `open` one, with their errors. The length of a transient that is left
/// out has at most three significant bits, so that the analyses can leave out the same.
Averages average_blocks(const GaugeSeries& series, const Integrals& open, const Averaging& averaging,
                        const State& state);

}  // namespace carom
