#pragma once

#include <cstdint>

namespace carom {

/// The place of a Band in the epoch's BandTable.
using BandId = std::uint16_t;

/// The distances between two neighbouring steps of a pair's potential, over which the pair flies freely. Rounding
/// cannot tell on which side of a step a pair is, so each pair's band is stored, and changes only in the pair's own
/// events.
struct alignas(16) Band {
  /// The two ends, as multiples of the sum of the radii. `outer` is zero for the band beyond all steps. A bond has
  /// plain lengths instead, and tells so by their minus signs, so that the kernels need to load no third number.
  double inner = 0;
  double outer = 0;
  double energy = 0;
  /// How many steps the pair is inside. The bands of one potential lie side by side in the table, in this order.
  BandId depth = 0;
  /// Whether the hard core is the inner end.
  bool reaches_core = false;

  [[nodiscard]] bool is_bond() const { return outer < 0; }
  [[nodiscard]] bool captures() const { return outer != 0; }
};

/// What a pair has done at an end of its band.
enum class PairEvent : std::uint8_t { core, step_in, step_out, step_bounce, bond };

}  // namespace carom
