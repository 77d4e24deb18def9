#include "equations/reading/functions.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "equations/reading/parser.hpp"

namespace carom::equations {
namespace {

using Arguments = std::span<const Node>;
using std::numbers::pi;

Node number_beside(Node other, double value) { return other.graph->number(value); }

template <Function Applied>
Node direct(Arguments x) {
  return x.size() == 1 ? call(Applied, x[0]) : call(Applied, x[0], x[1]);
}

/// A small whole exponent gives products, which are exact polynomials and have a series at zero.
Node power(Node base, Node exponent) {
  const double whole = base.graph->as_number(exponent.id).value_or(NAN);
  if (whole == 0.5) return call(Function::sqrt, base);
  if (whole != std::floor(whole) || std::abs(whole) > 1024) return call(Function::power, base, exponent);
  Node result = number_beside(base, 1);
  for (auto bits = static_cast<unsigned>(std::abs(whole)); bits != 0; bits >>= 1U) {
    if ((bits & 1U) != 0) result = result * base;
    if (bits > 1) base = base * base;
  }
  return whole < 0 ? 1.0 / result : result;
}

Node sign(Node x) { return less(0.0, x) - less(x, 0.0); }
Node smaller(Node a, Node b) { return choose(less(b, a), b, a); }
Node larger(Node a, Node b) { return choose(less(a, b), b, a); }

template <Node (*Pick)(Node, Node)>
Node pick_from_all(Arguments x) {
  Node picked = x[0];
  for (const Node other : x.subspan(1)) picked = Pick(picked, other);
  return picked;
}

Node arcsine(Node x) { return 2.0 * call(Function::atan, x / (1.0 + call(Function::sqrt, (1.0 - x) * (1.0 + x)))); }

/// The quotient is always taken so that it is at most 1 in size.
Node angle_of(Node y, Node x) {
  const Node zero = number_beside(x, 0);
  const Node half_turn = choose(less(y, 0.0), number_beside(x, -pi), number_beside(x, pi));
  const Node flat = call(Function::atan, y / x) + choose(less(x, 0.0), half_turn, zero);
  const Node steep = choose(call(Function::equal, y, zero), zero, half_turn / 2.0 - call(Function::atan, x / y));
  return choose(less(y * y, x * x), flat, steep);
}

/// This form neither overflows nor loses its derivatives where the value has rounded to 1.
Node hyperbolic_tangent(Node x) {
  const Node direction = choose(less(x, 0.0), number_beside(x, -1), number_beside(x, 1));
  const Node fall = call(Function::expm1, -2.0 * direction * x);
  return -direction * fall / (2.0 + fall);
}

Node area_sine(Node x) {
  const Node size = call(Function::abs, x);
  const Node direction = choose(less(x, 0.0), number_beside(x, -1), number_beside(x, 1));
  return direction * call(Function::log1p, size + x * x / (1.0 + call(Function::sqrt, 1.0 + x * x)));
}

// clang-format off
constexpr auto functions = std::to_array<BuiltInFunction>({
    {"+", 2, 2, direct<Function::add>},
    {"-", 1, 2, [](Arguments x) { return x.size() == 1 ? -x[0] : x[0] - x[1]; }},
    {"*", 2, 2, direct<Function::multiply>},
    {"/", 2, 2, direct<Function::divide>},
    {"^", 2, 2, [](Arguments x) { return power(x[0], x[1]); }},
    {"<", 2, 2, direct<Function::less>, 0, true},
    {"<=", 2, 2, direct<Function::less_or_equal>, 0, true},
    {">", 2, 2, [](Arguments x) { return less(x[1], x[0]); }, 0, true},
    {">=", 2, 2, [](Arguments x) { return call(Function::less_or_equal, x[1], x[0]); }, 0, true},
    {"==", 2, 2, direct<Function::equal>, 0, true},
    {"!=", 2, 2, [](Arguments x) { return call(Function::negation, call(Function::equal, x[0], x[1])); }, 0, true},
    {"&&", 2, 2, direct<Function::both>, 2, true},
    {"||", 2, 2, direct<Function::either>, 2, true},
    {"!", 1, 1, direct<Function::negation>, 1, true},
    {"if", 3, 3, [](Arguments x) { return choose(x[0], x[1], x[2]); }, 1},
    {"min", 2, most_terms, pick_from_all<smaller>},
    {"max", 2, most_terms, pick_from_all<larger>},
    {"clamp", 3, 3, [](Arguments x) { return smaller(larger(x[0], x[1]), x[2]); }},
    {"abs", 1, 1, direct<Function::abs>},
    {"sign", 1, 1, [](Arguments x) { return sign(x[0]); }},
    {"floor", 1, 1, direct<Function::floor>},
    {"ceil", 1, 1, [](Arguments x) { return 0.0 - call(Function::floor, -x[0]); }},
    {"round", 1, 1, [](Arguments x) { return call(Function::floor, x[0] + 0.5); }},
    {"mod", 2, 2, [](Arguments x) { return x[0] - x[1] * call(Function::floor, x[0] / x[1]); }},
    {"sqrt", 1, 1, direct<Function::sqrt>},
    {"cbrt", 1, 1, [](Arguments x) { return sign(x[0]) * power(call(Function::abs, x[0]), number_beside(x[0], 1.0 / 3)); }},
    {"pow", 2, 2, [](Arguments x) { return power(x[0], x[1]); }},
    {"hypot", 2, 2, [](Arguments x) { return call(Function::sqrt, x[0] * x[0] + x[1] * x[1]); }},
    {"exp", 1, 1, direct<Function::exp>},
    {"expm1", 1, 1, direct<Function::expm1>},
    {"log", 1, 1, direct<Function::log>},
    {"ln", 1, 1, direct<Function::log>},
    {"log1p", 1, 1, direct<Function::log1p>},
    {"log2", 1, 1, [](Arguments x) { return call(Function::log, x[0]) / std::numbers::ln2; }},
    {"log10", 1, 1, [](Arguments x) { return call(Function::log, x[0]) / std::numbers::ln10; }},
    {"sin", 1, 1, direct<Function::sin>},
    {"cos", 1, 1, direct<Function::cos>},
    {"tan", 1, 1, [](Arguments x) { return call(Function::sin, x[0]) / call(Function::cos, x[0]); }},
    {"asin", 1, 1, [](Arguments x) { return arcsine(x[0]); }},
    {"acos", 1, 1, [](Arguments x) { return pi / 2 - arcsine(x[0]); }},
    {"atan", 1, 1, direct<Function::atan>},
    {"atan2", 2, 2, [](Arguments x) { return angle_of(x[0], x[1]); }},
    {"sinh", 1, 1, [](Arguments x) { return (call(Function::expm1, x[0]) - call(Function::expm1, -x[0])) / 2.0; }},
    {"cosh", 1, 1, [](Arguments x) { return (call(Function::exp, x[0]) + call(Function::exp, -x[0])) / 2.0; }},
    {"tanh", 1, 1, [](Arguments x) { return hyperbolic_tangent(x[0]); }},
    {"asinh", 1, 1, [](Arguments x) { return area_sine(x[0]); }},
    {"acosh", 1, 1, [](Arguments x) { return call(Function::log, x[0] + call(Function::sqrt, x[0] - 1.0) * call(Function::sqrt, x[0] + 1.0)); }},
    {"atanh", 1, 1, [](Arguments x) { return (call(Function::log1p, x[0]) - call(Function::log1p, -x[0])) / 2.0; }}});
// clang-format on

}  // namespace

std::span<const BuiltInFunction> built_in_functions() { return functions; }

}  // namespace carom::equations
