#include "hybrid/evaluator.hpp"

#include <cmath>

namespace carom::hybrid {

Slot Evaluator::slot_of(NodeId id) {
  if (graph_[id].function == Function::symbol) return static_cast<Slot>(graph_[id].content);
  const auto [entry, is_new] = slots_.try_emplace(id);
  if (is_new) entry->second = add_slot(graph_.as_number(id).value_or(0));
  return entry->second;
}

Slot Evaluator::add_slot(double value) {
  values.push_back(value);
  errors.push_back(0);
  return static_cast<Slot>(values.size() - 1);
}

Tape Evaluator::record(std::span<const NodeId> roots, const std::function<bool(NodeId)>& is_known) {
  Tape tape;
  for (const NodeId id : graph_.in_order(roots, is_known)) {
    const Slot result = slot_of(id);
    if (graph_[id].is_leaf()) continue;
    const auto [a, b, c] = graph_[id].operands;
    tape.push_back({graph_[id].function, result, slot_of(a), slot_of(b), slot_of(c)});
  }
  return tape;
}

double Evaluator::carried_error(const TapeInstruction& instruction) const {
  const double a = std::abs(values[instruction.a]);
  const double b = std::abs(values[instruction.b]);
  const double result = std::abs(values[instruction.result]);
  const double error = errors[instruction.a];
  const double other_error = errors[instruction.b];
  // The portable functions are accurate to a few units in the last place.
  const double own = 3 * rounding * result;
  switch (instruction.function) {
    case Function::sin:
    case Function::cos:
    case Function::atan:
      return error + own;
    case Function::exp:
      return result * error + own;
    case Function::expm1:
      return (1 + values[instruction.result]) * error + own;
    case Function::log:
      return error / a + own;
    case Function::log1p:
      return error / (1 + values[instruction.a]) + own;
    case Function::sqrt:
      return a > error ? error / result : std::sqrt(error);
    case Function::power:
      if (a <= error) return error == 0 ? 0 : apply(Function::power, error, values[instruction.b]);
      return result * (b * error / a + std::abs(apply(Function::log, a, a)) * (other_error + b * rounding)) + own;
    case Function::select:
      return a != 0 ? other_error : errors[instruction.c];
    case Function::abs:
    case Function::positive_part:
      return error;
    default:
      return 0;
  }
}

}  // namespace carom::hybrid
