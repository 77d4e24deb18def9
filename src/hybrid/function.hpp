#pragma once

#include <cstdint>

namespace carom::hybrid {

/// The operations that formulas consist of. A truth value is 1 or 0, or NaN if it rests on a NaN.
enum class Function : std::uint8_t {
  number,
  symbol,
  add,
  subtract,
  multiply,
  divide,
  sin,
  cos,
  exp,
  log,
  sqrt,
  abs,
  /// exp(a) - 1 and log(1 + a), which keep their relative accuracy for a small `a`.
  expm1,
  log1p,
  atan,
  /// a^b. A negative `a` needs a whole `b`.
  power,
  /// Stands around the argument of a root that is known not to be negative, and takes away what rounding has left
  /// below zero. Its Taylor series is that of its argument.
  positive_part,
  /// `a` as the new value of a variable, which has at least a variable's rounding error.
  stored,
  floor,
  /// The value at `a` of the graph's table with the index `b`.
  table,
  less,
  less_or_equal,
  equal,
  both,
  either,
  negation,
  /// `b` if `a` is not zero, and otherwise `c`.
  select
};

inline bool is_comparison(Function function) {
  return function == Function::less || function == Function::less_or_equal || function == Function::equal;
}

/// Applies a function to numbers, with the same bits on every machine. It ignores the operands that it does not have.
/// `function` must not be `number`, `symbol` or `table`.
double apply(Function function, double a, double b, double c = 0);

}  // namespace carom::hybrid
