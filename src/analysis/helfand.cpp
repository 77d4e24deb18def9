#include "analysis/helfand.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "numerics/block_series.hpp"

namespace carom {
namespace {

/// The index of the lag that is twice as long.
std::size_t doubled(std::size_t lag) { return lag == 0 ? 1 : lag + 2; }

/// The combination of the fluxes, with a weight of 1 for the first, that has the least variance. That variance is the
/// coefficient with no flow of the others. It is found by eliminating them one by one.
std::vector<double> least_combination(std::vector<double> matrix, std::size_t size) {
  std::vector<double> weights(size * size);
  for (std::size_t k = 0; k < size; ++k) weights[k * size + k] = 1;
  for (std::size_t pivot = size - 1; pivot > 0; --pivot) {
    for (std::size_t row = 0; row < pivot && matrix[pivot * size + pivot] > 0; ++row) {
      const double factor = matrix[row * size + pivot] / matrix[pivot * size + pivot];
      for (std::size_t column = 0; column < size; ++column) {
        matrix[row * size + column] -= factor * matrix[pivot * size + column];
        weights[row * size + column] -= factor * weights[pivot * size + column];
      }
    }
  }
  weights.resize(size);
  return weights;
}

double variance_of(std::span<const double> weights, std::span<const double> matrix) {
  double sum = 0;
  for (std::size_t at = 0; at < matrix.size(); ++at)
    sum += weights[at / weights.size()] * matrix[at] * weights[at % weights.size()];
  return sum;
}

/// A slope from all blocks of time, and from all but each one.
struct JackknifeSlope {
  std::size_t lag;
  double whole;
  std::vector<double> without;

  [[nodiscard]] double error() const {
    const auto count = static_cast<double>(without.size());
    const double mean = std::accumulate(without.begin(), without.end(), 0.0) / count;
    double squares = 0;
    for (const double value : without) squares += (value - mean) * (value - mean);
    return std::sqrt(squares * (count - 1) / count);
  }

  [[nodiscard]] bool agrees_with(JackknifeSlope later) const {
    for (std::size_t block = 0; block < without.size(); ++block) later.without[block] -= without[block];
    return std::abs(later.whole - whole) <= 3 * later.error();
  }
};

/// Takes the first slope with which the next three agree. If it is not the very first, the curve bends slowly, and
/// noise may hide the rest of the bend, so the one after it is taken.
const JackknifeSlope* plateau_of(std::span<const JackknifeSlope> slopes, bool trusts_first) {
  for (std::size_t index = 0; index < slopes.size(); ++index) {
    const std::span later = slopes.subspan(index + 1, std::min<std::size_t>(slopes.size() - index - 1, 3));
    if (later.size() < 3 && !(index == 0 && trusts_first)) break;
    if (std::ranges::all_of(later, [&](const JackknifeSlope& other) { return slopes[index].agrees_with(other); }))
      return &slopes[index > 0 ? index + 1 : 0];
  }
  return nullptr;
}

}  // namespace

double HelfandMoments::lag_of(std::size_t index) {
  const std::size_t level = index < 4 ? 0 : index / 2 - 1;
  return std::ldexp(static_cast<double>(index + 1 - 2 * level), static_cast<int>(level));
}

HelfandMoments::HelfandMoments(std::vector<Group> groups) : groups_(std::move(groups)), starts_{1}, histories_(48) {
  for (const auto [components, coupled] : groups_)
    starts_.push_back(starts_.back() + (components + coupled + 1) * (coupled + 1));
}

void HelfandMoments::add(double time, const std::vector<double>& integrals) {
  const std::uint64_t index = samples();
  const std::size_t lags = 2 * static_cast<std::size_t>(std::bit_width(index)) + 4;
  const std::span<double> sums = series_.begin_sample(time, time, lags * starts_.back());
  for (std::size_t level = 0; level < histories_.size() && index % (std::uint64_t{1} << level) == 0; ++level) {
    auto& history = histories_[level];
    for (std::size_t age = level == 0 ? 0 : 2; age < history.size(); ++age)
      add_change(history[age], integrals, sums.subspan((2 * level + age) * starts_.back()));
    if (history.size() < 4) history.emplace_back();
    std::ranges::rotate(history, history.end() - 1);
    history.front() = integrals;
  }
}

void HelfandMoments::add_change(std::span<const double> from, std::span<const double> to,
                                std::span<double> sums) const {
  ++sums[0];
  std::size_t first = 0;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const std::size_t size = groups_[group].coupled + 1;
    const std::span products = sums.subspan(starts_[group] + groups_[group].components * size);
    for (std::size_t component = 0; component < groups_[group].components; ++component, first += size) {
      for (std::size_t row = 0; row < size; ++row) {
        const double change = to[first + row] - from[first + row];
        sums[starts_[group] + component * size + row] += change;
        for (std::size_t column = 0; column < size; ++column)
          products[row * size + column] += change * (to[first + column] - from[first + column]);
      }
    }
  }
}

HelfandMoments::Matrix HelfandMoments::covariance(std::span<const double> sums, std::size_t group, std::size_t lag,
                                                  double samples) const {
  const auto [components, coupled] = groups_[group];
  const std::size_t size = coupled + 1;
  Matrix matrix(size * size, undefined);
  if (sums.size() < (lag + 1) * starts_.back() || lag_of(lag) > samples / 2) return matrix;
  const double origins = sums[lag * starts_.back()];
  const std::span own = sums.subspan(lag * starts_.back() + starts_[group]);
  for (std::size_t at = 0; at < matrix.size(); ++at) {
    double product = own[components * size + at];
    for (std::size_t first = 0; first < components * size; first += size)
      product -= own[first + at / size] * own[first + at % size] / origins;
    // The mean flux is taken from the same samples, which removes this share of a random walk's variance.
    matrix[at] = product / (origins * static_cast<double>(components) * (1 - lag_of(lag) / samples));
  }
  return matrix;
}

HelfandMoments::Matrix HelfandMoments::slopes(std::span<const double> sums, std::size_t group, std::size_t lag,
                                              double samples) const {
  Matrix matrix = covariance(sums, group, doubled(lag), samples);
  const Matrix earlier = covariance(sums, group, lag, samples);
  for (std::size_t at = 0; at < matrix.size(); ++at) matrix[at] = (matrix[at] - earlier[at]) / lag_of(lag);
  return matrix;
}

HelfandMoments::Fit HelfandMoments::fit(std::size_t group, std::size_t lags, const Shortest& shortest,
                                        double transient) const {
  const std::span<const SampleSeries::Row> blocks = series_.since(transient);
  std::vector<double> total(blocks.empty() ? 0 : blocks.back().sums.size());
  double samples = 0;
  for (const SampleSeries::Row& block : blocks) {
    add_to(std::span(total).first(block.sums.size()), block.sums);
    samples += block.samples;
  }
  const std::size_t size = groups_[group].coupled + 1;
  const auto slope_in = [&](std::span<const double> sums, std::size_t lag, double count) {
    const Matrix matrix = slopes(sums, group, lag, count);
    return variance_of(least_combination(matrix, size), matrix);
  };
  std::vector<JackknifeSlope> candidates;
  // Longer lags would overlap too much with the next block for the errors to hold.
  for (std::size_t lag = 0; 2 * lag_of(lag) <= samples / 16; lag = doubled(lag)) {
    if (lag_of(lag) < shortest.lag) continue;
    JackknifeSlope& slope = candidates.emplace_back(JackknifeSlope{lag, slope_in(total, lag, samples), {}});
    for (const SampleSeries::Row& block : blocks) {
      std::vector<double> rest = total;
      for (std::size_t at = 0; at < block.sums.size(); ++at) rest[at] -= block.sums[at];
      slope.without.push_back(slope_in(rest, lag, samples - block.samples));
    }
  }

  Fit fit;
  const JackknifeSlope* const chosen = plateau_of(candidates, shortest.is_enough);
  if (chosen != nullptr && chosen->whole > 0) {
    fit.slope = Estimate{chosen->whole, chosen->error()};
    fit.from = lag_of(chosen->lag);
  }
  const std::vector<double> weights =
      least_combination(slopes(total, group, chosen != nullptr ? chosen->lag : 1, samples), size);
  for (std::size_t lag = 0; lag < lags; ++lag)
    fit.curve.push_back(variance_of(weights, covariance(total, group, lag, samples)));
  return fit;
}

}  // namespace carom
