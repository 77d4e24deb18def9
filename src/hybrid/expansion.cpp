#include "hybrid/expansion.hpp"

#include <algorithm>

#include "hybrid/lanes.hpp"

namespace carom::hybrid {
namespace {

std::uint32_t row_of(SeriesIndex series, int power) {
  return series * std::uint32_t{Step::rows_a_series} + static_cast<std::uint32_t>(power);
}

class Planner {
 public:
  Planner(const Program& program, int order) : program_(program), order_(order), known_(program.series_count) {
    std::fill_n(known_.begin(), program.moving.size(), 1);
  }

  std::vector<ExpansionStep> plan() {
    for (std::vector<int> before; before != known_;) {
      before = known_;
      for (SeriesIndex variable = 0; variable < program_.rates.size(); ++variable)
        add_combination(program_.rates[variable], variable, 1);
      for (const SeriesInstruction& instruction : program_.series_instructions) {
        if (instruction.recurrence == Recurrence::combination) {
          add_combination(instruction.combination, instruction.result, 0);
        } else {
          add_function(instruction);
        }
      }
    }
    return steps_;
  }

 private:
  /// Appends the step, or lets the last one take its power too.
  void add(const ExpansionStep& step) {
    const bool pairs = step.kind != ExpansionStep::Kind::other && step.kind != ExpansionStep::Kind::combination;
    if (pairs && !steps_.empty()) {
      ExpansionStep& last = steps_.back();
      if (last.kind == step.kind && last.powers == 1 && last.result + 1 == step.result) {
        last.powers = 2;
        last.scales[1] = step.scales[0];
        return;
      }
    }
    steps_.push_back(step);
  }

  /// `lead` is 1 for a rate, and 0 for a series of its own.
  void add_combination(const Combination& combination, SeriesIndex result, int lead) {
    const std::vector<Term>& terms = combination.terms;
    for (int power = known_[result] - lead; power < order_; ++power, ++known_[result]) {
      if (std::ranges::any_of(terms, [&](const Term& term) { return known_[term.series] <= power; })) return;
      ExpansionStep step{.kind = ExpansionStep::Kind::combination,
                         .power = power,
                         .scales = {lead == 1 ? 1.0 / (power + 1) : 1, 1},
                         .result = row_of(result, power + lead),
                         .combination = &combination};
      if (power > 0 && terms.size() == 1 && terms[0].is_unit) step.kind = ExpansionStep::Kind::copy;
      if (power > 0 && terms.size() == 2) step.kind = ExpansionStep::Kind::two_terms;
      for (std::size_t k = 0; k < std::min(terms.size(), step.operands.size()); ++k) {
        step.operands[k] = row_of(terms[k].series, power);
        step.factors[k] = terms[k].factor;
      }
      add(step);
    }
  }

  void add_function(const SeriesInstruction& instruction) {
    const bool is_sine = instruction.recurrence == Recurrence::sine_and_cosine;
    const bool has_two = instruction.recurrence == Recurrence::product ||
                         instruction.recurrence == Recurrence::quotient ||
                         instruction.recurrence == Recurrence::integral || instruction.recurrence == Recurrence::select;
    const int end = std::min({order_, known_[instruction.a], has_two ? known_[instruction.b] : order_});
    for (int& power = known_[instruction.result]; power < end; ++power) {
      add({.kind = is_sine && power > 0 ? ExpansionStep::Kind::sine_and_cosine : ExpansionStep::Kind::other,
           .power = power,
           .result = row_of(instruction.result, power),
           .operands = {row_of(instruction.a, power), 0},
           .instruction = &instruction});
    }
    if (is_sine) known_[instruction.result + 1] = known_[instruction.result];
  }

  const Program& program_;
  int order_;
  /// How many coefficients of each series the steps so far give.
  std::vector<int> known_;
  std::vector<ExpansionStep> steps_;
};

}  // namespace

std::vector<ExpansionStep> plan_expansion(const Program& program, int order) { return Planner(program, order).plan(); }

}  // namespace carom::hybrid
