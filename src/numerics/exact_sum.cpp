#include "numerics/exact_sum.hpp"

#include <Eigen/Core>
#include <cmath>

namespace carom {

// Adding and subtracting a large number cuts each term at a common place. The parts above it add up without rounding,
// and a second cut does the same for most of what is left (Rump, Ogita and Oishi 2008).
void ExactSum::add(std::span<const double> terms) {
  constexpr std::size_t lanes = 4;
  constexpr std::size_t most_terms = 256;
  using Lanes = Eigen::Array<double, lanes, 1>;
  while (terms.size() >= lanes) {
    const std::span<const double> block = terms.first(std::min(terms.size() / lanes * lanes, most_terms));
    const double largest = Eigen::Map<const Eigen::ArrayXd>(block.data(), std::ssize(block)).abs().maxCoeff();
    if (!(largest > 0x1p-900 && largest < 0x1p900)) break;
    const double high_cut = std::ldexp(1.5, std::ilogb(largest) + 10);
    const double low_cut = high_cut * 0x1p-43;
    Lanes high_sum = Lanes::Zero();
    Lanes low_sum = Lanes::Zero();
    Lanes dropped = Lanes::Zero();
    for (std::size_t first = 0; first < block.size(); first += lanes) {
      const Lanes term = Eigen::Map<const Lanes>(&block[first]);
      const Lanes high = (term + high_cut) - high_cut;
      const Lanes rest = term - high;
      const Lanes low = (rest + low_cut) - low_cut;
      high_sum += high;
      low_sum += low;
      dropped += (rest - low).abs();
    }
    if (dropped.sum() == 0) {
      add(high_sum.sum());
      add(low_sum.sum());
    } else {
      for (const double term : block) add(term);
    }
    terms = terms.subspan(block.size());
  }
  for (const double term : terms) add(term);
}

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
