#pragma once

#include <algorithm>
#include <cmath>

#include "hybrid/function.hpp"

namespace carom::hybrid {

/// A number, and a bound on its error, which tells a true zero from a small number. Arithmetic carries the errors
/// through to first order, and adds those of rounding.
struct Inexact {
  double value = 0;
  double error = 0;

  /// The relative error of one operation, and the one that a variable has from rounding alone.
  static constexpr double rounding = 0x1p-52;
  static constexpr double variable_rounding = 4 * rounding;
};

inline Inexact rounded(double value, double error) { return {value, error + Inexact::rounding * std::abs(value)}; }

inline Inexact operator+(Inexact a, Inexact b) { return rounded(a.value + b.value, a.error + b.error); }
inline Inexact operator-(Inexact a, Inexact b) { return rounded(a.value - b.value, a.error + b.error); }

inline Inexact operator*(Inexact a, Inexact b) {
  return rounded(a.value * b.value, std::abs(a.value) * b.error + (std::abs(b.value) + b.error) * a.error);
}

inline Inexact operator/(Inexact a, Inexact b) {
  const double quotient = a.value / b.value;
  return rounded(quotient, (a.error + std::abs(quotient) * b.error) / std::abs(b.value));
}

/// This is Function::stored.
inline Inexact as_variable(Inexact a) {
  return {a.value, std::max(a.error, Inexact::variable_rounding * std::abs(a.value))};
}

/// As apply() for plain numbers.
Inexact apply(Function function, Inexact a, Inexact b, Inexact c);

}  // namespace carom::hybrid
