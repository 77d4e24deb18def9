#include "numerics/series_error.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"

namespace carom {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Differences below this share of a value are rounding.
constexpr double rounding_share = 1e-10;

/// With the mean, the scatter and the drift.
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

/// The mean of `values`, with weights that are given by their logarithms.
double weighted_mean(std::span<const double> values, std::span<const double> log_weights) {
  const double highest = std::ranges::max(log_weights);
  double sum = 0;
  double weights = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (log_weights[k] < highest - 10) continue;
    const double weight = portable_exp(log_weights[k] - highest);
    sum += weight * values[k];
    weights += weight;
  }
  return sum / weights;
}

}  // namespace

SeriesModel::Hypothesis::Hypothesis(const Shape& first, double first_weight, const Shape& second, double second_weight,
                                    double prior)
    : inverse_spectrum(first.spectrum.size()),
      log_variance(portable_log(first_weight * first.variance_of_mean + second_weight * second.variance_of_mean)) {
  double product = 1;
  for (std::size_t k = 0; k < inverse_spectrum.size(); ++k) {
    inverse_spectrum[k] = 1 / (first_weight * first.spectrum[k] + second_weight * second.spectrum[k]);
    product *= inverse_spectrum[k];
  }
  log_weight = portable_log(prior * std::sqrt(product));
}

double SeriesModel::Hypothesis::scale_of(std::span<const double> powers) const {
  return std::inner_product(powers.begin(), powers.end(), inverse_spectrum.begin(), 0.0) /
         static_cast<double>(powers.size());
}

SeriesModel::SeriesModel(std::size_t length) : length_(length), cosines_(4 * length) {
  const auto count = static_cast<double>(length);
  for (std::size_t k = 0; k < cosines_.size(); ++k)
    cosines_[k] = sine_and_cosine(std::numbers::pi * static_cast<double>(k) / (2 * count)).cosine;

  // Seven tenths of the prior are on no memory, and longer memories get less. In simulated series of 40 values with memories of up
  // to two blocks, this makes the mean error right to 10 %.
  const Shape white{std::vector<double>(length - 1, 1), 1 / count};
  hypotheses_.emplace_back(white, 1, white, 0, 60);
  for (int doublings = -2; std::ldexp(0.5, doublings) <= count; ++doublings) {
    const double memory = std::ldexp(1.0, doublings);
    const Shape shape = with_memory(memory);
    const double block_variance = 2 * memory * (1 - memory * (1 - portable_exp(-1 / memory)));
    for (const double share : {0.15, 0.4, 0.75, 0.95, 1.0})
      hypotheses_.emplace_back(white, 1 - share, shape, share / block_variance, 1 / std::sqrt(std::max(memory, 1.0)));
  }
}

SeriesModel::Shape SeriesModel::with_memory(double memory) const {
  const auto variance_over = [&](double blocks) {
    return 2 * memory / blocks * (1 - memory / blocks * (1 - portable_exp(-blocks / memory)));
  };
  // The covariance of neighbours, which falls by `decay` with each further block.
  const double decay = portable_exp(-1 / memory);
  const double covariance = memory * memory * (1 - decay) * (1 - decay);
  Shape shape{std::vector<double>(length_ - 1, variance_over(1)), variance_over(static_cast<double>(length_))};
  for (std::size_t k = 1; k < length_; ++k)
    shape.spectrum[k - 1] +=
        2 * covariance * (cosines_[2 * k] - decay) / (1 - 2 * decay * cosines_[2 * k] + decay * decay);
  return shape;
}

std::vector<double> SeriesModel::powers_of(std::span<const double> values, double mean) const {
  std::vector<double> powers(length_ - 1);
  for (std::size_t k = 1; k < length_; ++k) {
    double sum = 0;
    for (std::size_t angle = k; const double value : values) {
      sum += (value - mean) * cosines_[angle];
      angle += 2 * k;
      if (angle >= cosines_.size()) angle -= cosines_.size();
    }
    powers[k - 1] = sum * sum * 2 / static_cast<double>(length_);
  }
  return powers;
}

SeriesFit SeriesModel::fit(std::span<const double> values) const {
  SeriesFit fit = describe_series(values);
  if (fit.scatter == 0) return fit;
  const std::vector<double> powers = powers_of(values, fit.mean);
  std::vector<double> log_weights;
  std::vector<double> log_shares;
  std::vector<double> log_variances;
  for (const Hypothesis& hypothesis : hypotheses_) {
    const double log_scale = portable_log(hypothesis.scale_of(powers));
    log_weights.push_back(hypothesis.log_weight - log_scale * static_cast<double>(powers.size()) / 2);
    log_shares.push_back(hypothesis.log_variance);
    log_variances.push_back(hypothesis.log_variance + log_scale);
  }
  fit.variance_of_mean = portable_exp(weighted_mean(log_variances, log_weights));
  // A series that is worth fewer than six independent values mostly looks better than it is.
  const double independent_values = portable_exp(-weighted_mean(log_shares, log_weights));
  fit.is_long_enough = independent_values >= std::min(6.0, static_cast<double>(length_) / 2.2);
  return fit;
}

SeriesFit SeriesModel::fit(std::span<const double> values, double variance) const {
  SeriesFit fit = this->fit(values);
  if (fit.scatter == 0) return fit;
  const std::vector<double> powers = powers_of(values, fit.mean);
  const double half_count = static_cast<double>(powers.size()) / 2;

  // Where blocks are much longer than the memory, the variance tells nothing, and the fit above stands.
  std::vector log_weights{portable_log(4) - half_count * (portable_log(fit.scatter / variance) + 1)};
  std::vector log_variances{portable_log(fit.variance_of_mean / variance)};
  // Heat takes longer to cross the box than to enter it, so a part of the variance may have a shorter memory.
  for (int step = -4; step <= 18; ++step) {
    const double memory = portable_exp(step * std::numbers::ln2 / 2);
    const Shape slow = with_memory(memory);
    const Shape fast = with_memory(memory / 8);
    for (const double share : {0.4, 0.6, 0.8, 1.0}) {
      const Hypothesis hypothesis(slow, share, fast, 1 - share, 1);
      log_weights.push_back(hypothesis.log_weight - half_count * hypothesis.scale_of(powers) / variance);
      log_variances.push_back(hypothesis.log_variance);
    }
  }
  const double share_of_variance = portable_exp(weighted_mean(log_variances, log_weights));
  fit.variance_of_mean = share_of_variance * variance;
  const bool is_too_wide = fit.scatter > 3 * variance;
  fit.is_long_enough = share_of_variance < 0.8 && !is_too_wide;
  fit.drifts = is_too_wide;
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
