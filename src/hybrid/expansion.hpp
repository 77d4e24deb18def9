#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "hybrid/program.hpp"

// The order in which a program's Taylor coefficients are computed. It is worked out once, so that the kernel has little
// to interpret. Each coefficient has one formula, so the order changes no result.
namespace carom::hybrid {

/// Computes the coefficients of one power of a series, or of two powers in a row.
struct ExpansionStep {
  enum class Kind : std::uint8_t {
    /// The three kinds of combination: a series times `scales`, two terms, and any other.
    copy,
    two_terms,
    combination,
    sine_and_cosine,
    other
  };

  Kind kind;
  int power;
  int powers = 1;
  /// A rate's coefficient is divided by the next power, and becomes the variable's coefficient of that power.
  std::array<double, 2> scales{1, 1};
  /// The rows of Step::coefficients where the result begins, and the first two operands at `power`.
  std::uint32_t result = 0;
  std::array<std::uint32_t, 2> operands{};
  std::array<ConstantIndex, 2> factors{};
  const Combination* combination = nullptr;
  const SeriesInstruction* instruction = nullptr;
};

/// The steps that give the moving variables' series up to the power `order`, and the others up to one less. They point
/// into the `program`.
///
/// In mechanics, a force depends on positions that are known two powers ahead of it. A step then takes two powers at
/// once, which share their loads.
std::vector<ExpansionStep> plan_expansion(const Program& program, int order);

}  // namespace carom::hybrid
