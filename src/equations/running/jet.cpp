#include "equations/running/jet.hpp"

#include <cmath>

namespace carom::equations {
namespace {

using hybrid::rounded;

Inexact exact(std::size_t whole) { return {static_cast<double>(whole)}; }

}  // namespace

Jet::Jet(const Workspace& work, const Tape& tape, const std::vector<bool>& is_still)
    : tape_(tape), is_still_(is_still) {
  add_power();
  for (Slot slot = 0; slot < is_still.size(); ++slot) at(slot, 0) = {work.values[slot], work.errors[slot]};
  for (const hybrid::TapeInstruction& instruction : tape) {
    const Inexact a = at(instruction.a, 0);
    const auto of_a = [&](Function function) { return hybrid::apply(function, a.value, 0); };
    Inexact& companion = powers_[0][instruction.result].companion;
    if (instruction.function == Function::sin) companion = rounded(of_a(Function::cos), a.error);
    if (instruction.function == Function::cos) companion = rounded(of_a(Function::sin), a.error);
    if (instruction.function == Function::expm1)
      companion = rounded(of_a(Function::exp), of_a(Function::exp) * a.error);
    if (instruction.function == Function::atan) companion = exact(1) + a * a;
    if (instruction.function == Function::power) companion = rounded(of_a(Function::log), a.error / std::abs(a.value));
  }
}

void Jet::run() {
  for (const hybrid::TapeInstruction& instruction : tape_) {
    if (!is_still_[instruction.result]) at(instruction.result, powers_.size() - 1) = next_coefficient(instruction);
  }
}

/// The sum of a[j] b[k - j] for j from `from` to `to`, where k is the newest power.
Inexact Jet::convolution(Series a, Series b, std::size_t from, std::size_t to) {
  Inexact sum;
  for (std::size_t j = from; j <= to; ++j) sum = sum + at(a, j) * at(b, powers_.size() - 1 - j);
  return sum;
}

/// The newest coefficient of r, if r' = changing' factor.
Inexact Jet::integral_of_product(Series changing, Series factor) {
  const std::size_t k = powers_.size() - 1;
  Inexact sum;
  for (std::size_t j = 1; j <= k; ++j) sum = sum + exact(j) * at(changing, j) * at(factor, k - j);
  return sum / exact(k);
}

/// The newest coefficient of the `result`, if result' = changing' / divisor.
Inexact Jet::integral_of_quotient(Series changing, Series divisor, Inexact first_divisor, Series result) {
  const std::size_t k = powers_.size() - 1;
  Inexact sum = exact(k) * at(changing, k);
  for (std::size_t j = 1; j < k; ++j) sum = sum - exact(j) * at(result, j) * at(divisor, k - j);
  return sum / (exact(k) * first_divisor);
}

Inexact Jet::next_coefficient(const hybrid::TapeInstruction& instruction) {
  const std::size_t k = powers_.size() - 1;
  const Series a{instruction.a};
  const Series b{instruction.b};
  const Series result{instruction.result};
  const Series companion{instruction.result, &Coefficients::companion};
  const Series exponent{instruction.result, &Coefficients::exponent};
  switch (instruction.function) {
    case Function::add:
      return at(a, k) + at(b, k);
    case Function::subtract:
      return at(a, k) - at(b, k);
    case Function::multiply:
      return convolution(a, b, 0, k);
    case Function::divide:
      return (at(a, k) - convolution(b, result, 1, k)) / at(b, 0);
    case Function::sin:
      at(companion, k) = Inexact{} - integral_of_product(a, result);
      return integral_of_product(a, companion);
    case Function::cos:
      at(companion, k) = integral_of_product(a, result);
      return Inexact{} - integral_of_product(a, companion);
    case Function::exp:
      return integral_of_product(a, result);
    case Function::expm1:
      return at(companion, k) = integral_of_product(a, companion);
    case Function::log:
      return integral_of_quotient(a, a, at(a, 0), result);
    case Function::log1p:
      return integral_of_quotient(a, a, exact(1) + at(a, 0), result);
    case Function::atan:
      at(companion, k) = convolution(a, a, 0, k);
      return integral_of_quotient(a, companion, at(companion, 0), result);
    case Function::sqrt:
      return (at(a, k) - convolution(result, result, 1, k - 1)) / (exact(2) * at(result, 0));
    case Function::power:
      at(companion, k) = integral_of_quotient(a, a, at(a, 0), companion);
      at(exponent, k) = convolution(b, companion, 0, k);
      return integral_of_product(exponent, result);
    case Function::select:
      return at(at(a, 0).value != 0 ? b.slot : instruction.c, k);
    default:
      return at(a, k);
  }
}

}  // namespace carom::equations
