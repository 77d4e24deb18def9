#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/random.hpp"

// The C library's log, exp and cbrt differ in the last bit between versions and processors, and chaotic motion
// magnifies one bit. These functions use only operations whose results IEEE 754 fixes, and are accurate to a few units
// in the last place.
namespace carom {

/// The natural logarithm of a positive, finite number. It has no branch and no call, so that loops over it vectorise.
[[gnu::always_inline]] inline double portable_log(double value) {
  const bool is_subnormal = value < std::numeric_limits<double>::min();
  const auto bits = std::bit_cast<std::uint64_t>(value * (is_subnormal ? 0x1p54 : 1));
  // This splits the value into a power of two and a mantissa from sqrt(1/2) up to sqrt(2).
  constexpr auto lowest_mantissa = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const std::uint64_t biased_exponent = (bits - lowest_mantissa + (std::uint64_t{1023} << 52U)) >> 52U;
  const auto mantissa = std::bit_cast<double>(bits - ((biased_exponent - 1023) << 52U));
  const double exponent = std::bit_cast<double>(std::bit_cast<std::uint64_t>(0x1p52) | biased_exponent) -
                          (0x1p52 + 1023) - (is_subnormal ? 54.0 : 0.0);
  // log m = 2 atanh s. With |s| < 0.172, terms past s^23 are below the last place.
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 1.0 / 23;
#pragma GCC unroll 11
  for (int power = 21; power >= 1; power -= 2) series = series * (s * s) + 1.0 / power;
  return exponent * std::numbers::ln2 + 2 * s * series;
}

/// The exponential of any number. It overflows to infinity and underflows to zero.
double portable_exp(double value);

/// The angle, from 0 to pi/2, that has this sine and cosine.
double quadrant_angle(double sine, double cosine);

/// The square root (`degree` 2) or cube root (`degree` 3) of a positive, finite number. `degree` 1 returns the number
/// itself.
double portable_root(double value, int degree);

/// The largest power of two that does not exceed a positive value. Infinity is returned unchanged.
double floor_power_of_two(double value);

/// Rounds a non-negative number down to its three leading bits, which leaves four possible values for each doubling.
double floor_to_three_bits(double value);

/// A draw from the standard normal distribution.
double draw_normal(RandomStream& random);

}  // namespace carom
