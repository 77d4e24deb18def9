#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "equations/chart.hpp"
#include "hybrid/evaluator.hpp"

namespace carom::equations {

using hybrid::Slot;
using hybrid::Tape;

/// Some formulas, ready to be evaluated.
struct Computation {
  Tape tape;
  std::vector<Slot> results;
  /// The symbols that need a new random number first.
  std::vector<std::pair<std::size_t, Draw>> draws;
};

/// Where one thread works on one member at a time, between that member's steps. It has its own copy of the chart's
/// graph, because derivatives and sliding flows are added only when a member needs them.
class Workspace : public hybrid::Evaluator {
 public:
  Workspace(const Chart& model, Graph& copy) : Evaluator(copy, model.symbols), chart(model), graph(copy) {}

  double& operator[](std::size_t slot) { return values[slot]; }

  Computation prepare(std::span<const NodeId> formulas) {
    Computation computation{record(formulas)};
    for (const NodeId id : formulas) computation.results.push_back(slot_of(id));
    for (const NodeId id : graph.in_order(formulas)) {
      if (graph[id].function != Function::symbol) continue;
      if (const auto draw = chart.draws.find(graph[id].content); draw != chart.draws.end())
        computation.draws.emplace_back(*draw);
    }
    return computation;
  }

  Computation prepare(NodeId formula) { return prepare(std::span(&formula, 1)); }

  /// The relative error that a variable has from rounding alone.
  static constexpr double variable_rounding = 4 * rounding;

  const Chart& chart;
  Graph& graph;
};

}  // namespace carom::equations
