#pragma once

#include <array>
#include <cstddef>

#include "collide/pair_rule.hpp"

namespace carom {

/// What some collisions of pairs are to add to the Tally, a column for each sum. They wait here because exact sums are
/// far cheaper for many terms at once.
struct PairTerms {
  static constexpr std::size_t capacity = 256;
  using Column = std::array<double, capacity>;

  /// The separation times the momentum transferred, by tensor_components.
  std::array<Column, tensor_components.size()> virial{};
  /// The terms of the Tally's `twist`, which are written only where balls have spin.
  std::array<Column, off_diagonal.size()> twist{};
  /// The change in kinetic energy, and that change times its time. They are written only if pairs can change it.
  Column heat{};
  Column timed_heat{};
  /// The terms for the FluxTally, which are written only as far as the epoch's `fluxes` ask for them.
  std::array<Column, tensor_components.size()> carried_momentum{};
  std::array<Column, 3> carried_energy{};
  std::size_t count = 0;
};

}  // namespace carom
