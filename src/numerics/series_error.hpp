#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace carom {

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
/// strengths of that memory, and their errors are averaged by their likelihood (Whittle's). The tables depend only on
/// the length, so one object serves many series.
class SeriesModel {
 public:
  /// For series of `length` values, which is at least 2.
  explicit SeriesModel(std::size_t length);

  [[nodiscard]] SeriesFit fit(std::span<const double> values) const;

  /// For block averages of a quantity whose `variance` at one instant is known from theory. How fast the series moves
  /// then gives its memory, even if that is as long as the series.
  [[nodiscard]] SeriesFit fit(std::span<const double> values, double variance) const;

 private:
  /// A kind of series, at the variance 1.
  struct Shape {
    std::vector<double> spectrum;
    double variance_of_mean = 0;
  };

  struct Hypothesis {
    Hypothesis(const Shape& first, double first_weight, const Shape& second, double second_weight, double prior);

    /// The mean of the powers over this spectrum, which is the series' likeliest variance under it.
    [[nodiscard]] double scale_of(std::span<const double> powers) const;

    std::vector<double> inverse_spectrum;
    /// The logarithms of the prior less half that of the spectrum's product, and of the variance of the mean.
    double log_weight;
    double log_variance;
  };

  /// Block averages of a quantity whose correlation falls by e in `memory` blocks.
  [[nodiscard]] Shape with_memory(double memory) const;
  [[nodiscard]] std::vector<double> powers_of(std::span<const double> values, double mean) const;

  std::size_t length_;
  /// Of multiples of pi / (2 length), for a whole turn.
  std::vector<double> cosines_;
  std::vector<Hypothesis> hypotheses_;
};

/// How many values at the start of a series belong to a transient: it ends where no stretch that follows differs from
/// the rest by more than the noise explains. At most half. `noise` is the fit of the series' second half.
std::size_t transient_length(std::span<const double> values, const SeriesFit& noise);

}  // namespace carom
