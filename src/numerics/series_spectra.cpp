#include "numerics/series_spectra.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numbers>
#include <optional>

#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"

namespace carom {
namespace {

/// The spectrum of one kind of random series, and the variance of its mean.
struct ModelSpectrum {
  Eigen::ArrayXd spectrum;
  double variance_of_mean = 0;
};

/// The variance of the mean over so many `blocks`, for a quantity of variance 1 whose correlation falls by a factor of
/// e in `memory` blocks.
double variance_over(double blocks, double memory) {
  return 2 * memory / blocks * (1 - memory / blocks * (1 - portable_exp(-blocks / memory)));
}

/// The spectrum of `length` block averages of such a quantity.
ModelSpectrum with_memory(double memory, Eigen::Index length) {
  const auto count = static_cast<double>(length);
  // `covariance` is that of neighbouring blocks. It falls by the factor `decay` with each further block between them.
  const double decay = portable_exp(-1 / memory);
  const double covariance = memory * memory * (1 - decay) * (1 - decay);
  ModelSpectrum shape{Eigen::ArrayXd::Constant(length - 1, variance_over(1, memory)), variance_over(count, memory)};
  for (Eigen::Index k = 1; k < length; ++k) {
    const double cosine = sine_and_cosine(std::numbers::pi * static_cast<double>(k) / count).cosine;
    shape.spectrum[k - 1] += 2 * covariance * (cosine - decay) / (1 - 2 * decay * cosine + decay * decay);
  }
  return shape;
}

/// Hypotheses while they are being listed.
struct HypothesisList {
  Eigen::ArrayXXd inverse_spectra;
  std::vector<double> weights;
  std::vector<double> log_variances;

  [[nodiscard]] SeriesHypotheses finished() const { return {PaddedMatrix(inverse_spectra), weights, log_variances}; }
};

/// Adds the hypothesis that the series is a weighted sum of two independent parts.
void add_mixture(const ModelSpectrum& first, double first_weight, const ModelSpectrum& second, double second_weight,
                 double prior, HypothesisList& hypotheses) {
  const Eigen::ArrayXd inverse = 1 / (first_weight * first.spectrum + second_weight * second.spectrum);
  hypotheses.inverse_spectra.conservativeResize(hypotheses.inverse_spectra.rows() + 1, inverse.size());
  hypotheses.inverse_spectra.bottomRows(1) = inverse.transpose();
  // Eigen's prod() would multiply in an order that depends on the vector width.
  double product = 1;
  for (const double factor : inverse) product *= factor;
  hypotheses.weights.push_back(prior * std::sqrt(product));
  hypotheses.log_variances.push_back(
      portable_log(first_weight * first.variance_of_mean + second_weight * second.variance_of_mean));
}

}  // namespace

const SeriesSpectra& SeriesSpectra::of_length(std::size_t length) {
  static std::array<std::once_flag, longest + 1> flags;
  static std::array<std::optional<SeriesSpectra>, longest + 1> tables;
  std::call_once(flags.at(length), [&] { tables[length].emplace(static_cast<Eigen::Index>(length)); });
  return *tables[length];
}

SeriesSpectra::SeriesSpectra(Eigen::Index length) {
  Eigen::ArrayXXd cosines(length - 1, length);
  const auto count = static_cast<double>(length);
  for (Eigen::Index value = 0; value < length; ++value) {
    for (Eigen::Index k = 1; k < length; ++k) {
      const double angle = std::numbers::pi * static_cast<double>(k * (2 * value + 1)) / (2 * count);
      cosines(k - 1, value) = std::sqrt(2 / count) * sine_and_cosine(angle).cosine;
    }
  }
  cosines_ = PaddedMatrix(cosines);

  // White noise gets seven tenths of the prior weight, and longer memories get less than shorter ones. In simulated
  // series of 40 values with memories of up to two blocks, this makes the mean error right to 10 %.
  const ModelSpectrum white{Eigen::ArrayXd::Ones(length - 1), 1 / count};
  HypothesisList free;
  add_mixture(white, 1, white, 0, 60, free);
  for (int doublings = -2; std::ldexp(0.5, doublings) <= count; ++doublings) {
    const double memory = std::ldexp(1.0, doublings);
    const ModelSpectrum shape = with_memory(memory, length);
    for (const double share : {0.15, 0.4, 0.75, 0.95, 1.0}) {
      add_mixture(white, 1 - share, shape, share / variance_over(1, memory), 1 / std::sqrt(std::max(memory, 1.0)),
                  free);
    }
  }
  free_ = free.finished();

  // Heat takes longer to cross the box than to enter it, so a part of the variance may have a shorter memory.
  HypothesisList known;
  for (int step = -4; step <= 18; ++step) {
    const double memory = portable_exp(step * std::numbers::ln2 / 2);
    const ModelSpectrum slow = with_memory(memory, length);
    const ModelSpectrum fast = with_memory(memory / 8, length);
    for (const double share : {0.4, 0.6, 0.8, 1.0}) add_mixture(slow, share, fast, 1 - share, 1, known);
  }
  known_ = known.finished();
}

}  // namespace carom
