#include "hybrid/program_degrees.hpp"

#include <algorithm>
#include <vector>

namespace carom::hybrid {
namespace {

/// A series of this degree or higher is treated as if it were no polynomial.
constexpr int unbounded = 12;

/// The polynomial degree of every series, given the `degrees` of the moving variables.
std::vector<int> series_degrees(const Program& program, std::vector<int> degrees) {
  degrees.resize(program.moving.size());
  degrees.resize(program.series_count, unbounded);
  for (const SeriesInstruction& instruction : program.series_instructions) {
    int& degree = degrees[instruction.result];
    if (instruction.recurrence == Recurrence::combination) {
      degree = 0;
      for (const Term& term : instruction.combination.terms) degree = std::max(degree, degrees[term.series]);
    } else if (instruction.recurrence == Recurrence::product) {
      degree = std::min(degrees[instruction.a] + degrees[instruction.b], unbounded);
    } else if (instruction.recurrence == Recurrence::abs) {
      degree = degrees[instruction.a];
    } else if (instruction.recurrence == Recurrence::select) {
      degree = std::max(degrees[instruction.a], degrees[instruction.b]);
    }
  }
  return degrees;
}

}  // namespace

std::optional<int> polynomial_degree(const Program& program) {
  std::vector<int> degrees;
  for (std::vector<int> before{-1}; before != degrees;) {
    before = degrees;
    degrees = series_degrees(program, degrees);
    for (std::size_t variable = 0; variable < program.rates.size(); ++variable) {
      int rate = 0;
      for (const Term& term : program.rates[variable].terms) rate = std::max(rate, degrees[term.series]);
      degrees[variable] = std::min(rate + 1, unbounded);
    }
  }
  int degree = 0;
  for (std::size_t variable = 0; variable < program.moving.size(); ++variable) {
    degree = std::max(degree, degrees[variable]);
  }
  const auto is_quadratic = [&](const GuardInstruction& guard) { return degrees[guard.series] <= 2; };
  return degree < unbounded && std::ranges::all_of(program.guards, is_quadratic) ? std::optional(degree) : std::nullopt;
}

}  // namespace carom::hybrid
