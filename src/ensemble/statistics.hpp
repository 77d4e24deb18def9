#pragma once

#include <array>
#include <span>

namespace carom {

inline constexpr std::array<double, 7> quantile_levels{0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};

/// What there are too few samples for is NaN.
struct Statistics {
  double mean;
  /// With n - 1.
  double deviation;
  double standard_error;
  /// Interpolated linearly between the ordered samples.
  std::array<double, quantile_levels.size()> quantiles;
};

/// Of finite samples, whose order it changes.
Statistics statistics_of(std::span<double> samples);

}  // namespace carom
