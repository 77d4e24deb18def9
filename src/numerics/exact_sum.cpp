#include "numerics/exact_sum.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/block_sum.hpp"

namespace carom {

void ExactSum::add(std::span<const double> terms) {
  static const BlockSumKernel sum_of = block_sum_kernels().front();
  while (terms.size() >= block_sum_multiple) {
    const std::size_t size = std::min(terms.size() / block_sum_multiple * block_sum_multiple, most_block_terms);
    const std::span<const double> block = terms.first(size);
    std::array<double, 2> parts{};
    for (const double term : sum_of(block, parts) ? std::span<const double>(parts) : block) add(term);
    terms = terms.subspan(size);
  }
  for (const double term : terms) add(term);
}

void ExactSum::add_far(std::uint64_t bits) {
  const std::uint64_t stored_exponent = (bits >> 52U) & 0x7ffU;
  const std::uint64_t exponent = std::max<std::uint64_t>(stored_exponent, 1);
  // The near digits reach at least 40 binary places below the first term. They keep clear of the ends of the range,
  // where value() could underflow or overflow.
  if (first_near_ == unplaced && exponent > 200 && exponent < 1800) first_near_ = (exponent - 40) / digit_bits;
  add_digit(exponent / digit_bits, digit_of(bits, static_cast<std::uint64_t>(stored_exponent != 0) << 52U, exponent));
}

void ExactSum::add_digit(std::uint64_t index, Digit digit) {
  if (index - first_near_ < near_.size()) {
    near_[index - first_near_] += digit;
  } else if (digit != 0) {
    far_.resize(std::tuple_size_v<Digits>);
    far_[index] += digit;
  }
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  if (first_near_ == unplaced) first_near_ = other.first_near_;
  for (std::size_t k = 0; k < other.near_.size(); ++k) add_digit(other.first_near_ + k, other.near_[k]);
  for (std::size_t k = 0; k < other.far_.size(); ++k) add_digit(k, other.far_[k]);
  return *this;
}

ExactSum::Digits ExactSum::all_digits() const {
  Digits digits{};
  std::ranges::copy(far_, digits.begin());
  for (std::size_t k = 0; k < near_.size() && first_near_ != unplaced; ++k) digits[first_near_ + k] += near_[k];
  return digits;
}

void ExactSum::carry() {
  const auto is_small = [](Digit digit) { return digit >> 120U == 0 || digit >> 120U == -1; };
  if (std::ranges::all_of(near_, is_small) && std::ranges::all_of(far_, is_small)) return;
  Digits digits = all_digits();
  carry(digits);
  far_.assign(digits.begin(), digits.end());
  near_ = {};
}

void ExactSum::transfer(Archive& archive) {
  Digits digits = all_digits();
  carry(digits);
  archive.bytes(std::as_writable_bytes(std::span(digits)));
  if (!archive.is_loading()) return;
  *this = {};
  for (std::size_t k = 0; k < digits.size(); ++k) add_digit(k, digits[k]);
}

void ExactSum::carry(std::span<Digit> digits) {
  for (std::size_t k = 0; k + 1 < digits.size(); ++k) {
    const Digit carried = digits[k] >> digit_bits;
    digits[k] -= carried << digit_bits;
    digits[k + 1] += carried;
  }
}

// The value is defined as the sum, from the lowest up, of the magnitude's digits after all carries. This finds those
// digits for the usual sum, and value_of_all() for any.
double ExactSum::value() const {
  if (!far_.empty() || (near_[2] >> 93U != 0 && near_[2] >> 93U != -1)) [[unlikely]]
    return value_of_all();
  if (first_near_ == unplaced) return 0;
  Digit high = (near_[0] >> digit_bits) + near_[1] + (near_[2] << digit_bits);
  auto lowest = static_cast<std::uint32_t>(near_[0]);
  // `flip` is -1 for a negative sum, which these lines negate in two's complement, and 0 otherwise.
  const Digit flip = high >> 127U;
  high = (high ^ flip) + static_cast<int>(flip != 0 && lowest == 0);
  lowest = (lowest ^ static_cast<std::uint32_t>(flip)) - static_cast<std::uint32_t>(flip);
  double sum = lowest;
  for (const double weight : {0x1p32, 0x1p64, 0x1p96, 0x1p128}) {
    sum += static_cast<std::uint32_t>(high) * weight;
    high >>= digit_bits;
  }
  return sum * std::bit_cast<double>((first_near_ * digit_bits - 52) << 52U | static_cast<std::uint64_t>(flip) << 63U);
}

double ExactSum::value_of_all() const {
  Digits digits = all_digits();
  const auto is_used = [](Digit digit) { return digit != 0; };
  const auto first = std::ranges::find_if(digits, is_used) - digits.begin();
  if (first == std::ssize(digits)) return 0;
  // A carry from the highest digit spreads over at most four more.
  std::ptrdiff_t unused = 0;
  while (*(digits.rbegin() + unused) == 0) ++unused;
  const std::span magnitude(digits.begin() + first, digits.end() - std::max<std::ptrdiff_t>(unused - 4, 0));
  carry(magnitude);
  const bool negative = magnitude.back() < 0;
  if (negative) {
    for (Digit& digit : magnitude) digit = -digit;
    carry(magnitude);
  }
  double sum = 0;
  int exponent = static_cast<int>(first) * digit_bits - 1075;
  for (const Digit digit : magnitude) {
    if (digit != 0) sum += std::ldexp(static_cast<double>(digit), exponent);
    exponent += digit_bits;
  }
  return negative ? -sum : sum;
}

}  // namespace carom
