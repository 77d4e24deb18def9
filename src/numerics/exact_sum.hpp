#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/archive.hpp"

namespace carom {

/// A sum of finite doubles without any rounding. The order of the terms does not matter, so threads can add them in any
/// order, and adding -x exactly undoes adding x.
///
/// The sum is a fixed-point number that spans the whole range of doubles (a superaccumulator). Its digits are in base
/// 2^32, and are stored in 128 bits so that carries can be postponed. Most sums have terms of similar size, so three
/// digits around the first term are kept at hand, and memory for all of them is taken only when a term needs it.
class ExactSum {
 public:
  /// At most 2^41 terms may be added between two calls of carry().
  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const std::uint64_t exponent = (bits >> 52U) & 0x7ffU;
    const std::uint64_t place = exponent / digit_bits - first_near_;
    if (place >= near_.size()) [[unlikely]] {
      if (term != 0) add_far(bits);
      return;
    }
    near_[place] += digit_of(bits, std::uint64_t{1} << 52U, exponent);
  }

  /// Adds many terms, several times faster than one by one.
  void add(std::span<const double> terms);

  ExactSum& operator+=(const ExactSum& other);

  /// Makes room for more terms, and leaves the value unchanged.
  void carry();

  /// The sum as a double. It is correct to one unit in the last place, and depends only on the exact sum.
  [[nodiscard]] double value() const;

  /// Equal sums are saved as equal bytes.
  void transfer(Archive& archive);

 private:
  __extension__ using Digit = __int128;
  /// Digit k has the weight 2^(32 k - 1075).
  using Digits = std::array<Digit, 66>;
  static constexpr int digit_bits = 32;
  static constexpr std::uint64_t unplaced = 1000;

  /// What a double adds to the digit that holds its last place.
  static Digit digit_of(std::uint64_t bits, std::uint64_t leading_one, std::uint64_t exponent) {
    const auto magnitude = static_cast<std::int64_t>((bits & 0xfffffffffffffU) | leading_one);
    // The sign is applied by arithmetic instead of a branch, because signs are unpredictable and this runs several
    // times for each collision.
    const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(bits >> 63U);
    const auto weight = static_cast<std::int64_t>(std::uint64_t{1} << (exponent % digit_bits));
    return static_cast<Digit>(magnitude) * static_cast<Digit>(sign * weight);
  }

  void add_far(std::uint64_t bits);
  void add_digit(std::uint64_t index, Digit digit);
  [[nodiscard]] Digits all_digits() const;
  [[nodiscard]] double value_of_all() const;
  static void carry(std::span<Digit> digits);

  /// The sum is that of the three digits from `first_near_` on, and of `far_`, which is empty or holds all Digits.
  std::array<Digit, 3> near_{};
  std::uint64_t first_near_ = unplaced;
  std::vector<Digit> far_;
};

}  // namespace carom
