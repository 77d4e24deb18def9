#pragma once

#include <cstdint>

namespace carom {

/// What a curve's values stand for, which decides how it is moved onto other coordinates.
enum class Binning : std::uint8_t {
  /// Averages over bins of equal width from zero. Nothing is known beyond the last.
  averages,
  /// The same for a density that is zero beyond the last bin.
  whole_density,
  /// Values at the coordinates themselves.
  points
};

}  // namespace carom
