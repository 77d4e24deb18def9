#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "core/random.hpp"

namespace carom::test {

/// Draws the choices of a random case. Each `use` of one seed has its own stream.
class Dice {
 public:
  Dice(std::uint64_t seed, std::uint64_t use) : random_(seed, Purpose::position, UINT64_MAX, use) {}

  bool chance(double probability) { return random_.uniform() < probability; }
  double between(double low, double high) { return low + (high - low) * random_.uniform(); }
  double log_between(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }
  double one_of(std::initializer_list<double> values) { return std::data(values)[random_.below(values.size())]; }

 private:
  RandomStream random_;
};

}  // namespace carom::test
