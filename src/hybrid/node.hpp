#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "carom/hybrid/expression.hpp"
#include "hybrid/function.hpp"

namespace carom::hybrid {

/// One node of a formula that is written in C++: a number, a symbol, or a function of one or two operands. Nodes never
/// change and may be shared, so a formula is a directed acyclic graph.
struct Expr::Node {
  Function function = Function::number;
  double number = 0;
  std::size_t symbol = 0;
  std::vector<Expr> operands;
};

inline std::optional<double> as_number(const Expr& formula) {
  return formula.node().function == Function::number ? std::optional(formula.node().number) : std::nullopt;
}

/// Evaluates a formula, where `values` has one entry for each symbol.
double evaluate(const Expr& formula, std::span<const double> values);

/// Builds the formula that applies `function` to the operands. It folds constants, and simplifies terms such as x + 0
/// and 1 x.
Expr make_expression(Function function, std::vector<Expr> operands);

}  // namespace carom::hybrid
