#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hybrid/graph.hpp"
#include "hybrid/inexact.hpp"

namespace carom::hybrid {

/// The place of a value in an Evaluator. A symbol's slot is its index.
using Slot = std::uint32_t;

struct TapeInstruction {
  Function function;
  Slot result, a, b, c;
};

/// The operations of some formulas, in an order in which they can be carried out.
using Tape = std::vector<TapeInstruction>;

/// As apply() in inexact.hpp, for the graph's tables too. Only new values and `if` use a table in that form.
inline Inexact apply(const Graph& graph, Function function, Inexact a, Inexact b, Inexact c) {
  if (function != Function::table) return apply(function, a, b, c);
  return rounded(graph.tables[static_cast<std::size_t>(b.value)].at(a.value), 0);
}

/// Evaluates formulas of a Graph for one member at a time. Beside each value it can keep a bound on the value's error.
class Evaluator {
 public:
  /// The graph must outlive the evaluator, and may grow.
  Evaluator(const Graph& graph, std::size_t symbols) : values(symbols), errors(symbols), graph_(graph) {}

  /// Records how to compute the `roots`. A node that `is_known` must have its value whenever the tape is run.
  Tape record(std::span<const NodeId> roots, const std::function<bool(NodeId)>& is_known = {});
  Tape record(NodeId root) { return record(std::span(&root, 1)); }
  Slot slot_of(NodeId id);

  void run(const Tape& tape) {
    for (const TapeInstruction& instruction : tape) values[instruction.result] = value_of(instruction);
  }

  /// Also computes the errors from those of the symbols, as Inexact does.
  void run_with_errors(const Tape& tape);

  /// These are indexed by slot. Recording a tape or asking for a slot may move them.
  std::vector<double> values;
  std::vector<double> errors;

 private:
  [[nodiscard]] double value_of(const TapeInstruction& instruction) const {
    const double a = values[instruction.a];
    const double b = values[instruction.b];
    if (instruction.function == Function::multiply) return a * b;
    if (instruction.function == Function::subtract) return a - b;
    if (instruction.function == Function::add) return a + b;
    if (instruction.function == Function::divide) return a / b;
    if (instruction.function == Function::table) return graph_.tables[static_cast<std::size_t>(b)].at(a);
    return apply(instruction.function, a, b, values[instruction.c]);
  }

  const Graph& graph_;
  std::unordered_map<NodeId, Slot> slots_;
};

}  // namespace carom::hybrid
