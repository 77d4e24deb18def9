#include <cmath>
#include <vector>

#include "numerics/portable_math.hpp"
#include "numerics/series_error.hpp"
#include "numerics/series_weights.hpp"
#include "support/catch.hpp"

namespace carom::test {
namespace {

constexpr int block_count = 48;
constexpr int steps_a_block = 16;

/// Block averages of a series of variance 1 about zero, whose correlation falls by e in `memory` blocks.
std::vector<double> blocks_with_memory(double memory, int seed) {
  RandomStream random(5, Purpose::velocity, seed);
  const double decay = std::exp(-1 / (memory * steps_a_block));
  std::vector<double> blocks(block_count);
  double value = draw_normal(random);
  for (double& block : blocks) {
    for (int step = 0; step < steps_a_block; ++step) {
      value = decay * value + std::sqrt(1 - decay * decay) * draw_normal(random);
      block += value / steps_a_block;
    }
  }
  return blocks;
}

}  // namespace

TEST_CASE("every vector target weighs hypotheses with the same bits", "[numerics]") {
  const std::vector<double> values = blocks_with_memory(2, 1);
  const auto matrix = [](int rows, int columns) {
    return PaddedMatrix(Eigen::ArrayXXd::NullaryExpr(
        rows, columns, [](Eigen::Index row, Eigen::Index column) { return 1.1 + std::cos(row * (column + 0.5)); }));
  };
  constexpr int hypotheses = 21;
  std::vector<double> first_result;
  for (const SeriesKernels& kernels : series_kernels()) {
    PaddedMatrix::Column scales{};
    kernels.find_scales(values, 0.1, matrix(block_count - 1, block_count), matrix(hypotheses, block_count - 1), scales);
    const double first_scale = scales[0];
    const double last_scale = scales[hypotheses - 1];
    std::vector<double> result(hypotheses, 1);
    kernels.weigh(result, scales, first_scale, block_count);
    CHECK_THAT(result.back(), WithinRel(std::pow(first_scale / last_scale, (block_count - 1) / 2.0), 1e-13));
    CHECK_THAT(scales[hypotheses - 1], WithinRel(std::log(last_scale), 1e-15));
    result.insert(result.end(), scales.begin(), scales.begin() + hypotheses);
    if (first_result.empty()) first_result = result;
    CHECK(result == first_result);
  }
}

TEST_CASE("the error of a mean matches its scatter, also where blocks are shorter than the memory", "[numerics]") {
  const auto [memory, knows_variance] =
      GENERATE(table<double, bool>({{0.01, false}, {0.5, false}, {2, false}, {0.01, true}, {2, true}, {20, true}}));
  constexpr int series_count = 400;
  double squared_means = 0;
  double variances = 0;
  int trusted = 0;
  for (int seed = 0; seed < series_count; ++seed) {
    const std::vector<double> blocks = blocks_with_memory(memory, seed);
    const SeriesFit fit = knows_variance ? fit_series(blocks, 1) : fit_series(blocks);
    squared_means += fit.mean * fit.mean;
    variances += fit.variance_of_mean;
    trusted += fit.is_long_enough ? 1 : 0;
  }
  CAPTURE(memory, knows_variance);
  // 400 series fix the scatter to 3.5 %.
  CHECK_THAT(std::sqrt(variances / squared_means), WithinAbs(1, 0.2));
  CHECK(trusted > 0.85 * series_count);
}

TEST_CASE("a series that drifts, or is hardly longer than its memory, is not trusted", "[numerics]") {
  int trusted = 0;
  for (int seed = 0; seed < 100; ++seed) {
    trusted += fit_series(blocks_with_memory(50, seed)).is_long_enough ? 1 : 0;
    std::vector<double> rising = blocks_with_memory(0.01, seed);
    for (int block = 0; block < block_count; ++block) rising[block] += 0.2 * block;
    const SeriesFit fit = fit_series(rising);
    CHECK((fit.drifts && !fit.is_long_enough));
  }
  CHECK(trusted < 20);
}

TEST_CASE("a transient ends where it sinks into the noise, and a steady series seldom has one", "[numerics]") {
  const auto length_of = [](const std::vector<double>& values) {
    return transient_length(values, fit_series(std::span(values).subspan(block_count / 2)));
  };
  int false_alarms = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::vector<double> values = blocks_with_memory(0.01, seed);
    false_alarms += length_of(values) > 0 ? 1 : 0;
    // The noise of a block is 0.25, and this transient falls below that at the ninth block.
    for (int block = 0; block < block_count; ++block) values[block] += 20 * std::exp(-block / 2.0);
    CHECK_THAT(static_cast<double>(length_of(values)), WithinAbs(9, 5));
  }
  CHECK(false_alarms < 10);
}

}  // namespace carom::test
