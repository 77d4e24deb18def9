#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "numerics/block_series.hpp"
#include "numerics/block_sum.hpp"
#include "numerics/exact_sum.hpp"
#include "numerics/portable_math.hpp"
#include "numerics/series_error.hpp"
#include "support/catch.hpp"

namespace carom::test {

TEST_CASE("random streams are Philox4x64-10", "[numerics]") {
  // The known answer for a zero key and counter, from Random123's kat_vectors.
  RandomStream random(0, Purpose::position, 0);
  CHECK(random.bits() == 0x16554d9eca36314cU);
  CHECK(random.bits() == 0xdb20fe9d672d0fdcU);
  CHECK(RandomStream(0, Purpose::velocity, 0).bits() != 0x16554d9eca36314cU);

  // These values are from NumPy's Philox, with the key (seed, 2) and the counter (0, 7, 11, 0). The fifth comes from
  // the next block of four.
  RandomStream keyed(0x243f6a8885a308d3, Purpose::velocity, 7, 11);
  for (const std::uint64_t expected :
       {0xa03b402771822e10U, 0xe54c3c7a6f67e602U, 0xb8798ea3d48cd2b8U, 0xbc982ca11b5e41c2U, 0xca4f71d55e68b0c4U}) {
    CHECK(keyed.bits() == expected);
  }
}

TEST_CASE("an exact sum loses nothing, in any order", "[numerics]") {
  RandomStream random(1, Purpose::position, 0);
  std::vector<double> terms{5e-324, 1.7e308};
  for (int k = 0; k < 1000; ++k)
    terms.push_back(std::ldexp(random.uniform() - 0.5, static_cast<int>(random.below(2000)) - 1000));
  const double kept = GENERATE(0.1, -3e-310, -1e300, 0.0);

  ExactSum sum;
  for (const double term : terms) sum.add(term);
  sum.add(kept);
  sum.carry();
  ExactSum taken_back;
  std::ranges::sort(terms);
  for (const double term : terms) taken_back.add(-term);
  sum += taken_back;
  CHECK(sum.value() == kept);
}

TEST_CASE("an exact sum of many terms at once is that of one by one", "[numerics]") {
  RandomStream random(3, Purpose::position, 0);
  const int lowest = GENERATE(-1070, -905, -20, 880);
  const int spread = GENERATE(1, 20, 40, 120);
  const double offset = GENERATE(0.5, -0.5);
  std::vector<double> terms(1023);
  for (double& term : terms)
    term = std::ldexp(random.uniform() - offset, lowest + static_cast<int>(random.below(spread)));

  ExactSum sum;
  sum.add(terms);
  CHECK(sum.value() != 0);
  for (const double term : terms) sum.add(-term);
  CHECK(sum.value() == 0);
}

TEST_CASE("a sum of similar terms is right to its last place, with or without far digits", "[numerics]") {
  // Whole numbers below 2^53 are exact as doubles, and their sum is exact in 64 bits.
  RandomStream random(4, Purpose::position, 0);
  const int exponent = GENERATE(-700, -61, -3, 0, 31, 600);
  ExactSum sum;
  std::int64_t exact = 0;
  for (int k = 0; k < 500; ++k) {
    const auto term = static_cast<std::int64_t>(random.bits()) >> (11 + random.below(30));
    exact += term;
    sum.add(std::ldexp(static_cast<double>(term), exponent));
    REQUIRE_THAT(sum.value(), Catch::Matchers::WithinULP(std::ldexp(static_cast<double>(exact), exponent), 1));
    ExactSum by_a_detour;
    by_a_detour.add(1e300);
    by_a_detour += sum;
    by_a_detour.add(-1e300);
    REQUIRE(by_a_detour.value() == sum.value());
  }
}

TEST_CASE("every vector target splits a block's sum exactly, or declines", "[numerics]") {
  RandomStream random(5, Purpose::position, 0);
  std::vector<double> terms(most_block_terms);
  for (double& term : terms) term = std::ldexp(random.uniform() - 0.5, static_cast<int>(random.below(20)));
  for (const BlockSumKernel kernel : block_sum_kernels()) {
    std::array<double, 2> parts{};
    REQUIRE(kernel(terms, parts));
    ExactSum difference;
    for (const double term : terms) difference.add(term);
    for (const double part : parts) difference.add(-part);
    CHECK(difference.value() == 0);
    CHECK_FALSE(kernel(std::array<double, block_sum_multiple>{1, 1e-30}, parts));
  }
}

TEST_CASE("the portable functions agree with the C library", "[numerics]") {
  RandomStream random(2, Purpose::position, 0);
  for (int k = 0; k < 2000; ++k) {
    const double value = std::ldexp(0.5 + random.uniform(), k % 2 == 0 ? 0 : static_cast<int>(random.below(600)) - 300);
    CHECK_THAT(portable_log(value), WithinRel(std::log(value), 1e-15));
    CHECK_THAT(portable_root(value, 3), WithinRel(std::cbrt(value), 1e-15));
  }
}

TEST_CASE("blocks give the standard error of a correlated series in bounded memory", "[numerics]") {
  // x' = a x + noise has the variance 1 / (1 - a^2), and its mean over n steps has 1 / ((1 - a)^2 n).
  constexpr double memory = 0.9;
  constexpr int steps = 60'000;
  constexpr int series_count = 40;
  double squared_errors = 0;
  for (int series = 0; series < series_count; ++series) {
    RandomStream random(3, Purpose::velocity, series);
    BlockSeries<2> blocks(0, 1);
    BlockSeries<2>::Integrals open{0, 0};
    double x = 0;
    for (int step = 1; step <= steps; ++step) {
      x = memory * x + draw_normal(random);
      open = {open[0] + 1, open[1] + x};
      if (step == blocks.next_boundary()) blocks.close_block(std::exchange(open, {0, 0}));
    }
    REQUIRE(blocks.blocks().size() == steps / 1024);
    std::vector<double> means;
    for (const BlockSeries<2>::Integrals& block : blocks.blocks()) means.push_back(block[1] / block[0]);
    squared_errors += fit_series(means).variance_of_mean * (steps - open[0]) / steps / series_count;
  }
  // 40 series of 58 blocks fix the error to 1.5 %.
  CHECK_THAT(std::sqrt(squared_errors), WithinRel(1 / ((1 - memory) * std::sqrt(steps)), 0.06));
}

}  // namespace carom::test
