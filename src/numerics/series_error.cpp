#include "numerics/series_error.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "numerics/portable_math.hpp"
#include "numerics/series_spectra.hpp"

namespace carom {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

namespace {

/// Differences below this share of a value are rounding.
constexpr double rounding_share = 1e-10;

/// Fills in the mean, the scatter and the drift. The scatter stays zero if the series is constant up to rounding.
SeriesFit describe_series(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  SeriesFit fit{.mean = mean_of(values)};
  double squares = 0;
  double trend = 0;
  for (double place = -(count - 1) / 2; const double value : values) {
    squares += (value - fit.mean) * (value - fit.mean);
    trend += (value - fit.mean) * place++;
  }
  if (!(squares > count * rounding_share * rounding_share * fit.mean * fit.mean)) return fit;
  fit.scatter = squares / (count - 1);
  fit.drifts = trend * trend / (count * (count * count - 1) / 12) > 0.7 * squares;
  return fit;
}

double weighted_mean(std::span<const double> values, std::span<const double> weights) {
  return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) /
         std::accumulate(weights.begin(), weights.end(), 0.0);
}

}  // namespace

SeriesFit fit_series(std::span<const double> values) {
  SeriesFit fit = describe_series(values);
  if (fit.scatter == 0) return fit;
  const SeriesSpectra& spectra = SeriesSpectra::of_length(values.size());
  const SeriesHypotheses& hypotheses = spectra.of_free_variance();
  PaddedMatrix::Column log_scales;
  spectra.find_scales(values, fit.mean, hypotheses, log_scales);
  PaddedMatrix::Column room;
  const std::span weights(room.begin(), std::ranges::copy(hypotheses.weights, room.begin()).out);
  series_kernels().front().weigh(weights, log_scales, fit.scatter, values.size());

  // Hypotheses that are very unlikely are dropped.
  const double negligible = 1e-3 * std::ranges::max(weights);
  double total = 0;
  double log_variance = 0;
  double log_scale = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double weight = weights[k] * static_cast<double>(!(weights[k] < negligible));
    total += weight;
    log_variance += hypotheses.log_variances[k] * weight;
    log_scale += log_scales[k] * weight;
  }
  const double share_of_variance = portable_exp(log_variance / total);
  fit.variance_of_mean = share_of_variance * portable_exp(log_scale / total);
  // If a series is worth fewer than six independent values, its error usually comes out too small.
  fit.is_long_enough = 1 / share_of_variance >= std::min(6.0, static_cast<double>(values.size()) / 2.2);
  return fit;
}

SeriesFit fit_series(std::span<const double> values, double variance) {
  SeriesFit fit = fit_series(values);
  if (fit.scatter == 0) return fit;
  const SeriesSpectra& spectra = SeriesSpectra::of_length(values.size());
  const SeriesHypotheses& hypotheses = spectra.of_known_variance();
  const double half_count = static_cast<double>(values.size() - 1) / 2;
  PaddedMatrix::Column scales;
  spectra.find_scales(values, fit.mean, hypotheses, scales);
  std::vector<double> exponents(scales.begin(), scales.begin() + std::ssize(hypotheses.weights));
  for (double& exponent : exponents) exponent *= half_count / variance;
  std::vector<double> weights = hypotheses.weights;
  std::vector<double> log_variances = hypotheses.log_variances;

  // Where blocks are much longer than the correlation time, the known variance tells nothing, and the fit above should
  // stand. So that fit becomes one more hypothesis, with as much prior weight as all others together. With less weight,
  // white noise would sometimes pass for a long correlation.
  exponents.push_back(half_count * (portable_log(fit.scatter / variance) + 1));
  weights.push_back(static_cast<double>(weights.size()));
  log_variances.push_back(portable_log(fit.variance_of_mean / variance));
  const double least = std::ranges::min(exponents);
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] *= portable_exp(least - exponents[k]);

  const double share_of_variance = portable_exp(weighted_mean(log_variances, weights));
  fit.variance_of_mean = share_of_variance * variance;
  fit.drifts = fit.scatter > 3 * variance;
  fit.is_long_enough = share_of_variance < 0.8 && !fit.drifts;
  return fit;
}

std::size_t transient_length(std::span<const double> values, const SeriesFit& noise) {
  const std::size_t half = values.size() / 2;
  const auto variance_over = [&](std::size_t count) {
    return std::min(noise.scatter + noise.variance_of_mean,
                    noise.variance_of_mean * static_cast<double>(values.size() - half) / static_cast<double>(count));
  };
  const auto begins_steadily = [&](std::span<const double> rest) {
    for (std::size_t width = 1; 2 * width <= rest.size(); width *= 2) {
      const double later = mean_of(rest.subspan(width));
      const double allowed = 3.3 * std::sqrt(variance_over(width) + variance_over(rest.size() - width));
      if (std::abs(mean_of(rest.first(width)) - later) > allowed + 10 * rounding_share * std::abs(later)) return false;
    }
    return true;
  };
  std::size_t length = 0;
  while (length < half && !begins_steadily(values.subspan(length))) ++length;
  return length;
}

}  // namespace carom
