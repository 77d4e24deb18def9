#pragma once

#include <cstddef>
#include <span>

namespace carom {

double mean_of(std::span<const double> values);

/// What the scatter and the correlations of a series say about its mean.
struct SeriesFit {
  double mean = 0;
  /// Of one value about the series' own mean, and of that mean about the true one.
  double scatter = 0;
  double variance_of_mean = 0;
  /// False if the series remembers too much of its past for that variance to be trusted.
  bool is_long_enough = true;
  /// Whether a straight line explains most of the scatter, or that is more than the known variance allows.
  bool drifts = false;
};

/// Estimates the error of a mean from a few dozen block averages, which need not be independent.
///
/// Blocking alone cannot tell when blocks are too short, and a sum of measured correlations is too noisy. Instead, the
/// series' cosine spectrum is compared with those of white noise plus an exponential memory, for many times and
/// strengths of that memory, and their errors are averaged by their likelihood (Whittle's). A series has 2 to 64
/// values.
SeriesFit fit_series(std::span<const double> values);

/// For block averages of a quantity whose `variance` at one instant is known from theory. How fast the series moves
/// then gives its memory, even if that is as long as the series.
SeriesFit fit_series(std::span<const double> values, double variance);

/// How many values at the start of a series belong to a transient: it ends where no stretch that follows differs from
/// the rest by more than the noise explains. At most half. `noise` is the fit of the series' second half.
std::size_t transient_length(std::span<const double> values, const SeriesFit& noise);

}  // namespace carom
