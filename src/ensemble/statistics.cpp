#include "ensemble/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace carom {

Statistics statistics_of(std::span<double> samples) {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  Statistics result{undefined, undefined, undefined, {}};
  result.quantiles.fill(undefined);
  if (samples.empty()) return result;

  // Sums of differences lose no digits to a large mean, and are exact if all samples are equal.
  const auto count = static_cast<double>(samples.size());
  double sum = 0;
  for (const double sample : samples) sum += sample - samples.front();
  result.mean = samples.front() + sum / count;
  if (samples.size() > 1) {
    double squares = 0;
    for (const double sample : samples) squares += (sample - result.mean) * (sample - result.mean);
    result.deviation = std::sqrt(squares / (count - 1));
    result.standard_error = result.deviation / std::sqrt(count);
  }

  auto unordered = samples.begin();
  for (std::size_t level = 0; level < quantile_levels.size(); ++level) {
    const double rank = quantile_levels[level] * (count - 1);
    const auto below = samples.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(unordered, below, samples.end());
    const double share = rank - std::floor(rank);
    const double above = share > 0 ? *std::min_element(below + 1, samples.end()) : *below;
    result.quantiles[level] = *below + share * (above - *below);
    unordered = below;
  }
  return result;
}

}  // namespace carom
