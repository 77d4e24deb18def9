#include "numerics/exact_sum.hpp"

#include <cmath>

namespace carom {

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (std::size_t k = 0; k < digits_.size(); ++k) digits_[k] += other.digits_[k];
  return *this;
}

void ExactSum::carry() {
  for (std::size_t k = 0; k + 1 < digits_.size(); ++k) {
    const Digit carried = digits_[k] >> digit_bits;
    digits_[k] -= carried << digit_bits;
    digits_[k + 1] += carried;
  }
}

double ExactSum::value() const {
  ExactSum magnitude = *this;
  magnitude.carry();
  const bool negative = magnitude.digits_.back() < 0;
  if (negative) {
    for (Digit& digit : magnitude.digits_) digit = -digit;
    magnitude.carry();
  }
  double sum = 0;
  int exponent = -1075;
  for (const Digit digit : magnitude.digits_) {
    if (digit != 0) sum += std::ldexp(static_cast<double>(digit), exponent);
    exponent += digit_bits;
  }
  return negative ? -sum : sum;
}

}  // namespace carom
