#include "equations/running/trace.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace carom::equations {

Slot TraceRecorder::constant(double value) {
  const auto [entry, is_new] = constants_.try_emplace(std::bit_cast<std::uint64_t>(value));
  if (is_new) entry->second = trace_.constants.emplace_back(Trace::SlotValue{trace_.slots++, value}).slot;
  return entry->second;
}

Slot TraceRecorder::present(Slot slot) {
  const bool is_symbol = slot < is_discrete_.size();
  if (is_symbol && is_discrete_[slot]) return constant(evaluator_.values[slot]);
  // What has not been computed or assigned during the trace is an input or a number.
  if (renamed_.contains(slot)) return renamed_.at(slot);
  if (!is_symbol) return constant(evaluator_.values[slot]);
  return renamed_[slot] = trace_.inputs.emplace_back(Trace::SymbolSlot{slot, trace_.slots++}).slot;
}

void TraceRecorder::add_tape(const Tape& tape) {
  for (const hybrid::TapeInstruction& instruction : tape) {
    const std::array key{static_cast<Slot>(instruction.function), present(instruction.a), present(instruction.b),
                         present(instruction.c)};
    const auto [entry, is_new] = operations_.try_emplace(key);
    if (is_new) {
      entry->second = trace_.slots++;
      trace_.tape.push_back({instruction.function, entry->second, key[1], key[2], key[3]});
    }
    renamed_[instruction.result] = entry->second;
  }
}

void TraceRecorder::add_assignment(std::size_t symbol, Slot slot) {
  const Slot value = present(slot);
  assigned_[symbol] = value;
  renamed_[static_cast<Slot>(symbol)] = value;
}

Slot TraceRecorder::expect_sign(Slot slot, double sign, std::optional<Slot> beside) {
  const Trace::SignCheck check{present(slot), beside && sign != 0 ? *beside : constant(0), sign};
  const auto is_same = [&](const Trace::SignCheck& other) {
    return other.slot == check.slot && other.beside == check.beside;
  };
  if (std::ranges::none_of(trace_.signs, is_same)) trace_.signs.push_back(check);
  return check.slot;
}

void TraceRecorder::expect_value(Slot slot) { trace_.equalities.push_back({present(slot), evaluator_.values[slot]}); }

/// Whether a slot is the gap of a variable that has been put on its surface. That is zero if the variable is finite.
bool TraceRecorder::is_snapped_gap(Slot slot) const {
  const auto gap = std::ranges::find(trace_.tape, slot, &hybrid::TapeInstruction::result);
  if (gap == trace_.tape.end() || gap->function != hybrid::Function::subtract) return false;
  const auto is_copy = [&](Slot variable, Slot level) {
    const auto copy = operations_.find({static_cast<Slot>(hybrid::Function::stored), level, level, level});
    return copy != operations_.end() && copy->second == variable &&
           std::ranges::count(trace_.assignments, variable, &Trace::SymbolSlot::slot) > 0 &&
           std::ranges::count(trace_.inputs, level, &Trace::SymbolSlot::slot) > 0;
  };
  return is_copy(gap->a, gap->b) || is_copy(gap->b, gap->a);
}

void TraceRecorder::drop_unused_operations() {
  std::vector<bool> is_used(trace_.slots);
  for (const Trace::SignCheck& check : trace_.signs) is_used[check.slot] = is_used[check.beside] = true;
  for (const Trace::SlotValue& check : trace_.equalities) is_used[check.slot] = true;
  for (const Trace::SymbolSlot& assignment : trace_.assignments) is_used[assignment.slot] = true;
  for (std::size_t index = trace_.tape.size(); index-- > 0;) {
    const auto [function, result, a, b, c] = trace_.tape[index];
    if (is_used[result]) is_used[a] = is_used[b] = is_used[c] = true;
  }
  std::erase_if(trace_.tape, [&](const hybrid::TapeInstruction& instruction) { return !is_used[instruction.result]; });
}

Trace TraceRecorder::take() {
  for (const auto& [symbol, slot] : assigned_) trace_.assignments.push_back({symbol, slot});
  std::erase_if(trace_.signs,
                [&](const Trace::SignCheck& check) { return check.sign == 0 && is_snapped_gap(check.slot); });
  drop_unused_operations();
  return std::move(trace_);
}

}  // namespace carom::equations
