#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "collide/flight.hpp"
#include "collide/pair_rule.hpp"
#include "collide/pair_terms.hpp"
#include "collide/side_state.hpp"

namespace carom {

/// Collisions of different particles with their nearest images, which a CollisionKernel carries out together. Each
/// quantity is a column, so that the kernel can load it for a whole vector of pairs at once.
struct CollisionBatch {
  static constexpr std::size_t capacity = 64;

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
  /// The species, in the same order. Only an epoch that reads_species() needs them.
  const std::int32_t* species = nullptr;

  /// Each collision appends its terms for the Tally here.
  PairTerms terms;
};

}  // namespace carom
