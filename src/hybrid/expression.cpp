#include "carom/hybrid/expression.hpp"

#include <algorithm>
#include <cmath>

#include "hybrid/node.hpp"

namespace carom::hybrid {

double evaluate(const Expr& formula, std::span<const double> values) {
  const Expr::Node& node = formula.node();
  if (node.function == Function::symbol) return values[node.symbol];
  if (node.function == Function::number) return node.number;
  const double first = evaluate(node.operands.front(), values);
  return apply(node.function, first, node.operands.size() > 1 ? evaluate(node.operands.back(), values) : 0);
}

Expr make_expression(Function function, std::vector<Expr> operands) {
  const auto first = as_number(operands.front());
  const auto last = as_number(operands.back());
  if (first && last) return apply(function, *first, *last);
  const bool is_sum = function == Function::add;
  const bool is_product = function == Function::multiply;
  if ((is_sum && first == 0) || (is_product && first == 1)) return operands.back();
  if ((is_sum || function == Function::subtract) && last == 0) return operands.front();
  if ((is_product || function == Function::divide) && last == 1) return operands.front();
  if (is_product && (first == 0 || last == 0)) return 0.0;
  return Expr(std::make_shared<const Expr::Node>(Expr::Node{.function = function, .operands = std::move(operands)}));
}

Expr::Expr(double number) : node_(std::make_shared<const Node>(Node{.number = number})) {}

Expr operator-(const Expr& a) { return -1.0 * a; }
Expr operator+(const Expr& a, const Expr& b) { return make_expression(Function::add, {a, b}); }
Expr operator-(const Expr& a, const Expr& b) { return make_expression(Function::subtract, {a, b}); }
Expr operator*(const Expr& a, const Expr& b) { return make_expression(Function::multiply, {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return make_expression(Function::divide, {a, b}); }

Expr sin(const Expr& a) { return make_expression(Function::sin, {a}); }
Expr cos(const Expr& a) { return make_expression(Function::cos, {a}); }
Expr exp(const Expr& a) { return make_expression(Function::exp, {a}); }
Expr abs(const Expr& a) { return make_expression(Function::abs, {a}); }
Expr log(const Expr& a) { return make_expression(Function::log, {a}); }
Expr sqrt(const Expr& a) { return make_expression(Function::sqrt, {a}); }

Expr pow(const Expr& base, const Expr& exponent) {
  const auto power = as_number(exponent);
  if (!power || !std::isfinite(*power) || *power != std::floor(*power)) return exp(exponent * log(base));
  if (*power < 0) return 1 / pow(base, -*power);
  if (*power == 0) return 1.0;
  const Expr half = pow(base, std::floor(*power / 2));
  return std::fmod(*power, 2) == 0 ? half * half : half * half * base;
}

}  // namespace carom::hybrid
