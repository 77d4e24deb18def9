#include "hybrid/function.hpp"

#include <cmath>
#include <limits>

#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"

namespace carom::hybrid {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

double logarithm(double a) { return a > 0 && std::isfinite(a) ? portable_log(a) : std::log(a); }

// In these two, the rounding of the intermediate result cancels (Goldberg 1991, theorem 4).
double exp_minus_one(double a) {
  const double rounded = portable_exp(a);
  if (rounded == 1) return a;
  return std::abs(a) < 1 ? (rounded - 1) * a / logarithm(rounded) : rounded - 1;
}

double log_of_one_plus(double a) {
  const double rounded = 1 + a;
  if (rounded == 1) return a;
  return std::abs(a) < 1 ? logarithm(rounded) * a / (rounded - 1) : logarithm(rounded);
}

double arctangent(double a) {
  // Beyond this, the angle is a right one to the last place, and the square would overflow.
  const double tangent = std::abs(a) > 1e20 ? 1e20 : std::abs(a);
  const double cosine = 1 / std::sqrt(1 + tangent * tangent);
  return std::copysign(quadrant_angle(tangent * cosine, cosine), a);
}

double raised(double base, double exponent) {
  const bool is_whole = exponent == std::floor(exponent);
  if (is_whole && std::abs(exponent) <= 1024) {
    double result = 1;
    for (auto bits = static_cast<unsigned>(std::abs(exponent)); bits != 0; bits >>= 1U, base *= base) {
      if ((bits & 1U) != 0) result *= base;
    }
    return exponent < 0 ? 1 / result : result;
  }
  if (base == 1) return 1;
  if (exponent == 0.5) return std::sqrt(base);
  if (base < 0 && is_whole) return (std::fmod(exponent, 2) == 0 ? 1 : -1) * raised(-base, exponent);
  return portable_exp(exponent * logarithm(base));
}

double truth(bool holds, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return not_a_number;
  return holds ? 1 : 0;
}

}  // namespace

double apply(Function function, double a, double b, double c) {
  switch (function) {
    case Function::add:
      return a + b;
    case Function::subtract:
      return a - b;
    case Function::multiply:
      return a * b;
    case Function::divide:
      return a / b;
    case Function::sin:
      return sine_and_cosine(a).sine;
    case Function::cos:
      return sine_and_cosine(a).cosine;
    case Function::exp:
      return portable_exp(a);
    case Function::log:
      return logarithm(a);
    case Function::sqrt:
      return std::sqrt(a);
    case Function::abs:
      return std::abs(a);
    case Function::expm1:
      return exp_minus_one(a);
    case Function::log1p:
      return log_of_one_plus(a);
    case Function::atan:
      return arctangent(a);
    case Function::power:
      return raised(a, b);
    case Function::positive_part:
      return a < 0 ? 0 : a;
    case Function::stored:
      return a;
    case Function::floor:
      return std::floor(a);
    case Function::less:
      return truth(a < b, a, b);
    case Function::less_or_equal:
      return truth(a <= b, a, b);
    case Function::equal:
      return truth(a == b, a, b);
    // Where one side decides, the other may be NaN, as in x > 0 && log(x) > 1.
    case Function::both:
      return a == 0 || b == 0 ? 0 : truth(true, a, b);
    case Function::either:
      return a == 1 || b == 1 ? 1 : truth(false, a, b);
    case Function::negation:
      return 1 - a;
    case Function::select:
      if (std::isnan(a)) return a;
      return a != 0 ? b : c;
    case Function::number:
    case Function::symbol:
    case Function::table:
      break;
  }
  return not_a_number;
}

}  // namespace carom::hybrid
