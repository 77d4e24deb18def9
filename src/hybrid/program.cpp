#include "hybrid/program.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "hybrid/program_degrees.hpp"

namespace carom::hybrid {
namespace {

/// A formula in the form `offset + sum of factor * series`, where the offset and the factors are constant in time.
/// Keeping formulas in this form for as long as possible moves all work on parameters out of the loop over powers.
struct Affine {
  Node offset;
  std::map<SeriesIndex, Node> factors;

  [[nodiscard]] bool moves() const { return !factors.empty(); }
};

bool is_number(Node node, double value) { return node.graph->as_number(node.id) == value; }

Affine scaled(Affine form, Function function, Node by) {
  if (!is_number(form.offset, 0)) form.offset = call(function, form.offset, by);
  for (auto& [series, factor] : form.factors) factor = call(function, factor, by);
  return form;
}

Affine summed(Affine form, Function function, const Affine& other) {
  form.offset = call(function, form.offset, other.offset);
  for (const auto& [series, factor] : other.factors) {
    Node& sum = form.factors.try_emplace(series, factor.graph->number(0)).first->second;
    sum = call(function, sum, factor);
  }
  return form;
}

/// Every partial sum keeps its own factors, so a typed sum of very many series is cut into pieces of this length. It is
/// also the most variables for which a typed flow uses the matrix exponential, whose cost rises with their cube.
constexpr std::size_t most_typed_terms = 32;

/// Translates flows and guards into a Program. It separates what is constant during a step from what depends on time,
/// and emits each distinct subexpression only once.
class Compiler {
 public:
  Compiler(Graph& graph, const Equations& equations) : graph_(graph) {
    program_.is_typed = equations.is_typed;
    for (const auto& [symbol, rate] : equations.flows) {
      forms_[graph.symbol(symbol).id] = affine_of(program_.series_count);
      program_.moving.push_back(symbol);
      if (symbol != equations.clock) limit_step_by(program_.series_count);
      ++program_.series_count;
    }
    for (const auto& [symbol, rate] : equations.flows) program_.rates.push_back(combination(affine(rate)));

    std::vector<GuardInstruction> declared;
    for (const Equations::Gap& gap : equations.gaps) {
      // A gap that is constant in time never falls, so it needs no guard.
      if (const Affine& form = affine(gap.value); form.moves()) {
        declared.push_back(program_.is_typed ? watched_guard_on(form, gap) : guard_on(form));
        declared.back().guard = gap.index;
      }
    }
    // The silent guards come first, so that the sign of every `abs` is up to date before an event is decided.
    program_.guards.insert(program_.guards.end(), declared.begin(), declared.end());
    choose_method(equations);
  }

  Program take() { return std::move(program_); }

 private:
  void choose_method(const Equations& equations) {
    const bool is_small = !program_.is_typed || equations.flows.size() <= most_typed_terms;
    if (const auto degree = polynomial_degree(program_)) {
      program_.method = Method::polynomial;
      program_.degree = *degree;
    } else if (program_.guards.empty() && program_.series_instructions.empty() && is_small) {
      program_.method = Method::linear;
      program_.graph = &graph_;
      for (const auto& [symbol, rate] : equations.flows) {
        const std::map<SeriesIndex, Node>& factors = affine(rate).factors;
        for (SeriesIndex variable = 0; variable < equations.flows.size(); ++variable) {
          program_.linear_system.push_back((factors.contains(variable) ? factors.at(variable) : graph_.number(0)).id);
        }
        program_.linear_system.insert(program_.linear_system.end(), {rate, affine(rate).offset.id});
      }
    }
  }

  Affine affine_of(SeriesIndex series) { return {graph_.number(0), {{series, graph_.number(1)}}}; }

  const Affine& affine(NodeId formula) {
    for (const NodeId id : graph_.in_order({&formula, 1}, [&](NodeId known) { return forms_.contains(known); })) {
      Affine form = translate(id);
      if (program_.is_typed && form.factors.size() > most_typed_terms) form = affine_of(series(form));
      forms_[id] = std::move(form);
    }
    return forms_.at(formula);
  }

  /// The node's operands have been translated already.
  Affine translate(NodeId id) {
    const Operation node = graph_[id];
    if (node.is_leaf()) return {graph_.node(id)};
    const Affine& a = forms_.at(node.operands[0]);
    const Affine& b = forms_.at(node.operands[1]);
    const Affine& c = forms_.at(node.operands[2]);
    if (!a.moves() && !b.moves() && !c.moves()) return {graph_.node(id)};
    switch (node.function) {
      case Function::add:
      case Function::subtract:
        return summed(a, node.function, b);
      case Function::multiply:
        if (!a.moves()) return scaled(b, node.function, a.offset);
        return b.moves() ? product(a, b) : scaled(a, node.function, b.offset);
      case Function::divide:
        return b.moves() ? affine_of(quotient(a, b)) : scaled(a, node.function, b.offset);
      case Function::positive_part:
        return a;
      case Function::select: {
        const SeriesIndex yes = series(b);
        return affine_of(emit(Recurrence::select, yes, series(c), constant(a.offset)));
      }
      case Function::power: {
        const Affine logarithm = a.moves() ? function_of(Function::log, a) : Affine{call(Function::log, a.offset)};
        if (!a.moves()) return function_of(Function::exp, scaled(b, Function::multiply, logarithm.offset));
        return function_of(Function::exp,
                           b.moves() ? product(b, logarithm) : scaled(logarithm, Function::multiply, b.offset));
      }
      default:
        return function_of(node.function, a);
    }
  }

  Affine function_of(Function function, const Affine& a) {
    const SeriesIndex argument = series(a);
    const Affine one{graph_.number(1)};
    switch (function) {
      case Function::sin:
      case Function::cos:
        return affine_of(emit(Recurrence::sine_and_cosine, argument) + (function == Function::cos ? 1 : 0));
      case Function::exp:
        return affine_of(emit(Recurrence::exp, argument));
      case Function::log:
        return affine_of(emit(Recurrence::log, argument));
      case Function::sqrt:
        return affine_of(emit(Recurrence::sqrt, argument));
      case Function::expm1:
        return integral(function, argument, emit(Recurrence::exp, argument));
      case Function::log1p:
        return integral(function, argument, quotient(one, summed(one, Function::add, a)));
      case Function::atan:
        return integral(function, argument, quotient(one, summed(one, Function::add, product(a, a))));
      default:
        return affine_of(emit(Recurrence::abs, argument));
    }
  }

  Affine integral(Function function, SeriesIndex argument, SeriesIndex derivative) {
    return affine_of(emit(Recurrence::integral, argument, derivative, 0, function));
  }

  SeriesIndex quotient(const Affine& a, const Affine& b) {
    // The numbers of the series set the order of later sums, and so their rounding. The denominator comes first.
    const SeriesIndex denominator = series(b);
    return emit(Recurrence::quotient, series(a), denominator);
  }

  /// Constant factors are taken out first, so that `c * x * y` needs no series for `c * x`.
  Affine product(Affine a, Affine b) {
    Node common = graph_.number(1);
    for (Affine* form : {&a, &b}) {
      if (form->factors.size() == 1 && is_number(form->offset, 0)) {
        common = common * std::exchange(form->factors.begin()->second, graph_.number(1));
      }
    }
    const SeriesIndex first = series(a);
    const SeriesIndex second = series(b);
    return scaled(affine_of(emit(Recurrence::product, std::min(first, second), std::max(first, second))),
                  Function::multiply, common);
  }

  ConstantIndex constant(Node formula) {
    const auto is_known = [&](NodeId known) { return constants_.contains(known); };
    for (const NodeId id : graph_.in_order({&formula.id, 1}, is_known)) {
      const ConstantIndex result = constants_[id] = program_.constant_count++;
      if (const auto number = graph_.as_number(id)) {
        program_.literals.push_back({*number, result});
      } else if (graph_[id].function == Function::symbol) {
        program_.inputs.push_back({graph_[id].content, result});
      } else {
        const auto [a, b, c] = graph_[id].operands;
        program_.constant_instructions.push_back(
            {graph_[id].function, result, constants_.at(a), constants_.at(b), constants_.at(c)});
      }
    }
    return constants_.at(formula.id);
  }

  Combination combination(const Affine& form) {
    Combination result{.offset = constant(form.offset)};
    for (const auto& [index, factor] : form.factors) {
      result.terms.push_back({constant(factor), index, is_number(factor, 1)});
    }
    return result;
  }

  SeriesIndex series(const Affine& form) {
    Combination sum = combination(form);
    if (is_number(form.offset, 0) && sum.terms.size() == 1 && sum.terms[0].is_unit) return sum.terms[0].series;
    std::vector<std::uint32_t> key{sum.offset};
    for (const Term& term : sum.terms) key.insert(key.end(), {term.factor, term.series});
    const auto [entry, is_new] = series_.try_emplace({Recurrence::combination, key}, program_.series_count);
    if (is_new) {
      program_.series_instructions.push_back(
          {.recurrence = Recurrence::combination, .result = program_.series_count++, .combination = std::move(sum)});
    }
    return entry->second;
  }

  /// Returns the series of an operation, and adds its instruction unless the program has it already.
  SeriesIndex emit(Recurrence recurrence, SeriesIndex a, SeriesIndex b = 0, ConstantIndex condition = 0,
                   Function function = Function::number) {
    const auto [entry, is_new] = series_.try_emplace(
        {recurrence, {a, b, condition, static_cast<std::uint32_t>(function)}}, program_.series_count);
    const SeriesIndex result = entry->second;
    if (!is_new) return result;
    program_.series_count += 1;
    if (recurrence == Recurrence::sine_and_cosine) program_.series_count += 2;
    if (recurrence == Recurrence::exp || recurrence == Recurrence::log || recurrence == Recurrence::integral ||
        recurrence == Recurrence::sqrt)
      program_.series_count += 1;
    program_.series_instructions.push_back(
        {.recurrence = recurrence, .function = function, .result = result, .a = a, .b = b, .constant = condition});

    if (recurrence == Recurrence::abs) {
      const ConstantIndex sign = program_.constant_count++;
      program_.series_instructions.back().constant = sign;
      program_.signs.push_back(sign);
      program_.guards.push_back(
          {.offset = constant(graph_.number(0)), .factor = sign, .series = a, .flipped_sign = sign});
      limit_step_by(a);
    } else if (recurrence == Recurrence::sqrt && !program_.is_typed) {
      // Within the tolerance, the series of sqrt(x^2 + tiny) is that of x, and would continue below zero. A silent
      // guard ends the step there. A typed model declares that guard itself.
      program_.guards.push_back(guard_on(affine_of(result)));
    }
    return result;
  }

  /// Returns the one series that a gap varies with, and its factor.
  std::pair<SeriesIndex, Node> moving_part(const Affine& gap) {
    if (gap.factors.size() == 1) return *gap.factors.begin();
    return {series({graph_.number(0), gap.factors}), graph_.number(1)};
  }

  GuardInstruction guard_on(const Affine& gap) {
    const auto [moving, factor] = moving_part(gap);
    limit_step_by(moving);
    return {constant(gap.offset), constant(factor), moving};
  }

  GuardInstruction watched_guard_on(const Affine& form, const Equations::Gap& gap) {
    auto [moving, factor] = moving_part(form);
    const Node watch = graph_.node(gap.watch);
    const Node zero = graph_.number(0);
    // Where nobody watches it, the gap may be singular or NaN. The variables themselves never are.
    if (moving >= program_.moving.size() && !gap.is_root) {
      moving = emit(Recurrence::select, moving, series({zero}), constant(watch));
      limit_step_by(moving);
    }
    const auto watched = [&](Node part) {
      return constant(graph_[part.id].function == Function::number ? watch * part : choose(watch, watch * part, zero));
    };
    const ConstantIndex offset = watched(form.offset);
    const ConstantIndex watched_factor = watched(factor);
    return {.offset = offset,
            .factor = watched_factor,
            .series = moving,
            .contact = constant(graph_.node(gap.contact)),
            .reach = gap.is_root ? 1 - 0x1p-8 : 1};
  }

  void limit_step_by(SeriesIndex index) {
    if (controlled_.insert(index).second) program_.controlled.push_back(index);
  }

  Graph& graph_;
  Program program_;
  // These caches ensure that equal subexpressions are computed once.
  std::unordered_map<NodeId, Affine> forms_;
  std::unordered_map<NodeId, ConstantIndex> constants_;
  std::map<std::pair<Recurrence, std::vector<std::uint32_t>>, SeriesIndex> series_;
  std::set<SeriesIndex> controlled_;
};

}  // namespace

Program compile(Graph& graph, const Equations& equations) { return Compiler(graph, equations).take(); }

}  // namespace carom::hybrid
