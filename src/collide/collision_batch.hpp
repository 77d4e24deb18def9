#pragma once

#include <array>
#include <cstddef>

#include "collide/flight.hpp"
#include "collide/pair_rule.hpp"
#include "collide/side_state.hpp"

namespace carom {

/// Collisions of different particles with their nearest images, which a CollisionKernel carries out together. Each
/// quantity is a column, so that the kernel can load it for a whole vector of pairs at once.
struct CollisionBatch {
  static constexpr std::size_t capacity = 64;
  static constexpr std::size_t term_capacity = 4 * capacity;

  /// The columns of flights have room for a last vector that is only partly used.
  std::array<Flight*, capacity + most_flight_lanes> a{};
  std::array<Flight*, capacity + most_flight_lanes> b{};
  alignas(64) std::array<double, capacity> mass_a{};
  alignas(64) std::array<double, capacity> mass_b{};
  alignas(64) std::array<double, capacity> contact_factor{};
  alignas(64) std::array<double, capacity> time{};

  /// A flight's distance from `first_flight` is its place in `side`. Only a rule with side state reads these two.
  const Flight* first_flight = nullptr;
  SideState* side = nullptr;

  /// Each collision appends its terms for the Tally here, since exact sums are far cheaper for many terms at once. The
  /// virial is the separation times the momentum transferred, by tensor_components.
  std::array<std::array<double, term_capacity>, tensor_components.size()> virial{};
  /// The change in kinetic energy, and that change times its time. They are written only if pairs can change it.
  std::array<double, term_capacity> heat{};
  std::array<double, term_capacity> timed_heat{};
  /// The terms for the FluxTally, which are written only as far as the epoch's `fluxes` ask for them.
  std::array<std::array<double, term_capacity>, tensor_components.size()> carried_momentum{};
  std::array<std::array<double, term_capacity>, 3> carried_energy{};
  std::size_t term_count = 0;
};

}  // namespace carom
