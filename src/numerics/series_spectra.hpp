#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <vector>

#include "numerics/series_weights.hpp"

namespace carom {

/// The kinds of random series that fit_series() compares a measured series with. Each array has an entry or a row for
/// each hypothesis, so that all of them are evaluated together.
struct SeriesHypotheses {
  /// One over the spectrum, for a variance of 1. Each row is a hypothesis, and each column a frequency.
  PaddedMatrix inverse_spectra;
  /// The prior weight, divided by the square root of the product of the spectrum. This is the part of the likelihood
  /// that does not depend on the data.
  std::vector<double> weights;
  /// The logarithm of the variance of the series' mean.
  std::vector<double> log_variances;
};

/// The tables that fit_series() needs, which depend only on the length of the series. Computing them takes as long as a
/// small run does, so they are made once for each length and shared by all threads.
class SeriesSpectra {
 public:
  static constexpr std::size_t longest = 64;
  static const SeriesSpectra& of_length(std::size_t length);

  explicit SeriesSpectra(Eigen::Index length);

  /// Finds the most likely variance of a series under each of some hypotheses.
  void find_scales(std::span<const double> values, double mean, const SeriesHypotheses& hypotheses,
                   PaddedMatrix::Column& scales) const {
    series_kernels().front().find_scales(values, mean, cosines_, hypotheses.inverse_spectra, scales);
  }

  /// The hypotheses for a series of unknown variance, scaled so that one block has the variance 1. The first is white
  /// noise.
  [[nodiscard]] const SeriesHypotheses& of_free_variance() const { return free_; }

  /// The hypotheses for a series of known variance, scaled so that the instantaneous variance is 1.
  [[nodiscard]] const SeriesHypotheses& of_known_variance() const { return known_; }

 private:
  /// The matrix of the orthonormal cosine transform. Each row is a frequency other than zero, and each column belongs
  /// to one value of the series.
  PaddedMatrix cosines_;
  SeriesHypotheses free_;
  SeriesHypotheses known_;
};

}  // namespace carom
