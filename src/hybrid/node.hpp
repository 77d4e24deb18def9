#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "carom/hybrid/expression.hpp"

namespace carom::hybrid {

enum class Function : std::uint8_t { number, symbol, add, subtract, multiply, divide, sin, cos, exp, log, sqrt, abs };

struct Expr::Node {
  Function function = Function::number;
  double number = 0;
  std::size_t symbol = 0;
  std::vector<Expr> operands;
};

inline std::optional<double> as_number(const Expr& formula) {
  return formula.node().function == Function::number ? std::optional(formula.node().number) : std::nullopt;
}

/// Any function that has operands. Those with one ignore `b`.
double apply(Function function, double a, double b);

/// `values` has one entry for each symbol.
double evaluate(const Expr& formula, std::span<const double> values);

/// The same formula with other operands. What can be worked out from numbers alone is.
Expr make_expression(Function function, std::vector<Expr> operands);

}  // namespace carom::hybrid
