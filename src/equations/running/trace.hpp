#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hybrid/evaluator.hpp"

namespace carom::equations {

using hybrid::Inexact;
using hybrid::Slot;
using hybrid::Tape;

/// The arithmetic of one instant, and all that the decisions at that instant took from it. Another member that passes
/// the same checks would get the same decisions. A trace numbers its slots itself, and writes each once.
struct Trace {
  /// The value in `slot` has this `sign` by more than its error and the size of the value `beside`. A sign of 0 means
  /// that it is zero within its error.
  struct SignCheck {
    Slot slot;
    Slot beside;
    double sign;
  };
  struct SlotValue {
    Slot slot;
    double value;
  };
  struct SymbolSlot {
    std::size_t symbol;
    Slot slot;
  };

  Slot slots = 0;
  std::vector<SymbolSlot> inputs;
  std::vector<SlotValue> constants;
  Tape tape;
  std::vector<SignCheck> signs;
  std::vector<SlotValue> equalities;
  std::vector<SymbolSlot> assignments;
};

/// Builds a Trace from what a Workspace does. The slots that it is given are the workspace's.
class TraceRecorder {
 public:
  /// `is_discrete` marks the symbols that follow from the decisions, such as the sides. They count as constants.
  TraceRecorder(const hybrid::Evaluator& evaluator, const std::vector<bool>& is_discrete)
      : evaluator_(evaluator), is_discrete_(is_discrete) {}

  void add_tape(const Tape& tape);
  void add_assignment(std::size_t symbol, Slot slot);
  /// Returns the trace's slot for the value, which a later check may have `beside` it.
  Slot expect_sign(Slot slot, double sign, std::optional<Slot> beside);
  void expect_value(Slot slot);

  Trace take();

 private:
  Slot present(Slot slot);
  Slot constant(double value);
  [[nodiscard]] bool is_snapped_gap(Slot slot) const;
  void drop_unused_operations();

  const hybrid::Evaluator& evaluator_;
  const std::vector<bool>& is_discrete_;
  Trace trace_;
  /// For a slot of the evaluator, the trace's slot that has its present value.
  std::unordered_map<Slot, Slot> renamed_;
  std::map<std::size_t, Slot> assigned_;
  /// Each operation and each constant gets one slot, however often it occurs.
  std::map<std::array<Slot, 4>, Slot> operations_;
  std::map<std::uint64_t, Slot> constants_;
};

}  // namespace carom::equations
