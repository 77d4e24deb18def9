#include "hybrid/evaluator.hpp"

namespace carom::hybrid {

Slot Evaluator::slot_of(NodeId id) {
  if (graph_[id].function == Function::symbol) return static_cast<Slot>(graph_[id].content);
  const auto [entry, is_new] = slots_.try_emplace(id, static_cast<Slot>(values.size()));
  if (is_new) {
    values.push_back(graph_.as_number(id).value_or(0));
    errors.push_back(0);
  }
  return entry->second;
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

void Evaluator::run_with_errors(const Tape& tape) {
  const auto at = [&](Slot slot) { return Inexact{values[slot], errors[slot]}; };
  for (const auto& [function, result, a, b, c] : tape) {
    // Nearly every gap is a difference.
    const Inexact computed =
        function == Function::subtract ? at(a) - at(b) : apply(graph_, function, at(a), at(b), at(c));
    values[result] = computed.value;
    errors[result] = computed.error;
  }
}

}  // namespace carom::hybrid
