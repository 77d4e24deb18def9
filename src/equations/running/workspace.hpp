#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "equations/chart.hpp"
#include "equations/running/trace.hpp"
#include "hybrid/evaluator.hpp"

namespace carom::equations {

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

  /// Prepares formulas whose results are for assign().
  Computation prepare_new_values(std::vector<NodeId> formulas) {
    for (NodeId& id : formulas) id = call(Function::stored, graph.node(id)).id;
    return prepare(formulas);
  }

  // All work at an instant goes through the next four functions, or tells the recorder itself, or calls the fifth.
  void compute(const Tape& tape) {
    if (recorder) recorder->add_tape(tape);
    run_with_errors(tape);
  }

  void assign(std::size_t symbol, Slot slot) {
    if (recorder) recorder->add_assignment(symbol, slot);
    values[symbol] = values[slot];
    errors[symbol] = errors[slot];
  }

  /// Returns a value that a decision will rest on.
  double read(Slot slot) {
    if (recorder) recorder->expect_value(slot);
    return values[slot];
  }

  /// Returns a value's sign, or 0 if its error leaves that open.
  int certain_sign(Slot slot) {
    const int sign = (values[slot] > errors[slot] ? 1 : 0) - (-values[slot] > errors[slot] ? 1 : 0);
    if (recorder) recorder->expect_sign(slot, sign, std::nullopt);
    return sign;
  }

  void forgo_shortcut() { recorder.reset(); }

  /// This is set while Shortcuts records an instant.
  std::optional<TraceRecorder> recorder;

  const Chart& chart;
  Graph& graph;
};

}  // namespace carom::equations
