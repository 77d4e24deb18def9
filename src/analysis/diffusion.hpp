#pragma once

#include <optional>
#include <span>

namespace carom {

/// One point of a mean squared displacement, along a single axis.
struct Displacement {
  double lag;
  double mean_square;
  /// How many independent squares it averages.
  double squares;
};

/// The diffusion constant, if the curve ends in a straight line. The `curve` is in the order of its lags, and the
/// longest should be about a quarter of the measured time.
///
/// The slope is taken between a lag and four times that: the latest such stretch whose noise is under 2.5 %, or the
/// first straight one after it. All longer lags must lie on the same line, as far as their noise can tell.
std::optional<double> diffusion_constant(std::span<const Displacement> curve);

}  // namespace carom
