#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "core/archive.hpp"

namespace carom {

/// A sum of finite doubles with no rounding, so the order of the terms does not matter and adding -x takes back x.
/// It is a fixed-point number that spans the whole range of doubles, in base 2^32 with room to postpone the carries.
class ExactSum {
 public:
  /// At most 2^42 terms may be added between two calls of carry().
  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const std::uint64_t stored_exponent = (bits >> 52U) & 0x7ffU;
    const std::uint64_t leading_one = static_cast<std::uint64_t>(stored_exponent != 0) << 52U;
    const auto magnitude = static_cast<std::int64_t>((bits & 0xfffffffffffffU) | leading_one);
    const std::uint64_t exponent = std::max<std::uint64_t>(stored_exponent, 1);
    // Arithmetic in the place of a branch: signs are random, and this runs several times a collision.
    const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(bits >> 63U);
    const auto weight = static_cast<std::int64_t>(std::uint64_t{1} << (exponent % digit_bits));
    digits_[exponent / digit_bits] += static_cast<Digit>(magnitude) * static_cast<Digit>(sign * weight);
  }

  /// Several times faster than one by one. The value is the same, but the digits are so only after carry().
  void add(std::span<const double> terms);

  ExactSum& operator+=(const ExactSum& other);

  /// Makes room for more terms. The value stays.
  void carry() { carry(digits_); }

  /// Within one unit in the last place, and a function of the exact sum alone.
  [[nodiscard]] double value() const;

  void transfer(Archive& archive) { archive.bytes(std::as_writable_bytes(std::span(digits_))); }

 private:
  __extension__ using Digit = __int128;
  static constexpr int digit_bits = 32;

  static void carry(std::span<Digit> digits);

  /// Digit k has the weight 2^(32 k - 1075).
  std::array<Digit, 66> digits_{};
};

}  // namespace carom
