#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hybrid/graph.hpp"

namespace carom::hybrid {

/// The place of a value in an Evaluator. A symbol's slot is its index.
using Slot = std::uint32_t;

struct TapeInstruction {
  Function function;
  Slot result, a, b, c;
};

/// The operations of some formulas, in an order in which they can be carried out.
using Tape = std::vector<TapeInstruction>;

/// Evaluates formulas of a Graph for one member at a time. Beside each value it can keep a bound on the value's error,
/// which tells a true zero from a small number.
class Evaluator {
 public:
  /// The graph must outlive the evaluator, and may grow.
  Evaluator(const Graph& graph, std::size_t symbols) : values(symbols), errors(symbols), graph_(graph) {}

  /// Records how to compute the `roots`. A node that `is_known` must have its value whenever the tape is run.
  Tape record(std::span<const NodeId> roots, const std::function<bool(NodeId)>& is_known = {});
  Tape record(NodeId root) { return record(std::span(&root, 1)); }
  Slot slot_of(NodeId id);
  /// Makes a slot that belongs to no node.
  Slot add_slot(double value);

  void run(const Tape& tape) {
    for (const TapeInstruction& instruction : tape) values[instruction.result] = value_of(instruction);
  }

  /// Also carries the errors of the symbols through to first order, and adds those of rounding.
  void run_with_errors(const Tape& tape) {
    double* const value = values.data();
    double* const error = errors.data();
    for (const TapeInstruction& instruction : tape) {
      const auto [function, result, a, b, c] = instruction;
      double carried = 0;
      if (function == Function::subtract || function == Function::add) {
        value[result] = function == Function::add ? value[a] + value[b] : value[a] - value[b];
        carried = error[a] + error[b];
      } else if (function == Function::multiply) {
        value[result] = value[a] * value[b];
        carried = std::abs(value[a]) * error[b] + (std::abs(value[b]) + error[b]) * error[a];
      } else if (function == Function::stored) {
        value[result] = value[a];
        carried = std::max(error[a], variable_rounding * std::abs(value[a]));
      } else if (function == Function::divide) {
        value[result] = value[a] / value[b];
        carried = (error[a] + std::abs(value[result]) * error[b]) / std::abs(value[b]);
      } else {
        value[result] = value_of(instruction);
        carried = carried_error(instruction);
      }
      error[result] = carried + rounding * std::abs(value[result]);
    }
  }

  /// The relative error of one operation, and the one that a variable has from rounding alone.
  static constexpr double rounding = 0x1p-52;
  static constexpr double variable_rounding = 4 * rounding;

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

  [[nodiscard]] double carried_error(const TapeInstruction& instruction) const;

  const Graph& graph_;
  std::unordered_map<NodeId, Slot> slots_;
};

}  // namespace carom::hybrid
