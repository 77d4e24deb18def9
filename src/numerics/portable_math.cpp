#include "numerics/portable_math.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/sine.hpp"

namespace carom {

double portable_exp(double value) {
  if (std::isnan(value)) return value;
  value = std::clamp(value, -800.0, 800.0);
  const double doublings = std::floor(value * std::numbers::log2e + 0.5);
  // log 2 is split into two parts. The first has only 32 bits, so its product with `doublings` is exact.
  // NOLINTNEXTLINE(modernize-use-std-numbers)
  const double rest = value - doublings * 0x1.62e42feep-1 - doublings * 0x1.a39ef35793c76p-33;
  // With |rest| < 0.347, terms past the 13th are below the last place.
  double series = 1;
  for (int power = 13; power >= 1; --power) series = 1 + series * rest / power;
  return std::ldexp(series, static_cast<int>(doublings));
}

double quadrant_angle(double sine, double cosine) {
  // Each step adds the sine of the remaining error e, which reduces that error to e^3 / 6.
  double angle = sine;
  for (int step = 0; step < 4; ++step) {
    const SineAndCosine guess = sine_and_cosine(angle);
    angle += sine * guess.cosine - cosine * guess.sine;
  }
  return angle;
}

double portable_root(double value, int degree) {
  if (degree == 1) return value;
  if (degree == 2) return std::sqrt(value);
  // The first guess is within a factor of two, from where Newton's method needs seven steps.
  double root = std::ldexp(1.0, std::ilogb(value) / 3);
  for (int step = 0; step < 9; ++step) root -= (root - value / (root * root)) / 3;
  return root;
}

double floor_power_of_two(double value) { return std::isinf(value) ? value : std::ldexp(1.0, std::ilogb(value)); }

double floor_to_three_bits(double value) {
  if (!(value > 0)) return 0;
  const double step = floor_power_of_two(value) / 4;
  return std::floor(value / step) * step;
}

double draw_normal(RandomStream& random) {
  // This is Marsaglia's polar method, which needs no sine.
  for (;;) {
    const double x = 2 * random.uniform() - 1;
    const double y = 2 * random.uniform() - 1;
    const double squared = x * x + y * y;
    if (squared > 0 && squared < 1) return x * std::sqrt(-2 * portable_log(squared) / squared);
  }
}

}  // namespace carom
