#include "hybrid/inexact.hpp"

namespace carom::hybrid {
namespace {

/// The error of a function's `result`, other than that of its last rounding.
double carried_error(Function function, double result, Inexact a, Inexact b, Inexact c) {
  const double size = std::abs(result);
  const double base = std::abs(a.value);
  // The portable functions are accurate to a few units in the last place.
  const double own = 3 * Inexact::rounding * size;
  switch (function) {
    case Function::sin:
    case Function::cos:
    case Function::atan:
      return a.error + own;
    case Function::exp:
      return size * a.error + own;
    case Function::expm1:
      return (1 + result) * a.error + own;
    case Function::log:
      return a.error / base + own;
    case Function::log1p:
      return a.error / (1 + a.value) + own;
    case Function::sqrt:
      return base > a.error ? a.error / size : std::sqrt(a.error);
    case Function::power: {
      if (base <= a.error) return a.error == 0 ? 0 : apply(Function::power, a.error, b.value);
      const double exponent = std::abs(b.value);
      const double logarithm = std::abs(apply(Function::log, base, 0));
      return size * (exponent * a.error / base + logarithm * (b.error + exponent * Inexact::rounding)) + own;
    }
    case Function::select:
      return a.value != 0 ? b.error : c.error;
    case Function::abs:
    case Function::positive_part:
      return a.error;
    default:
      return 0;
  }
}

}  // namespace

Inexact apply(Function function, Inexact a, Inexact b, Inexact c) {
  switch (function) {
    case Function::add:
      return a + b;
    case Function::subtract:
      return a - b;
    case Function::multiply:
      return a * b;
    case Function::divide:
      return a / b;
    case Function::stored:
      return as_variable(a);
    default: {
      const double result = apply(function, a.value, b.value, c.value);
      return rounded(result, carried_error(function, result, a, b, c));
    }
  }
}

}  // namespace carom::hybrid
