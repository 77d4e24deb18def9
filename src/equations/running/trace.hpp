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

using hybrid::Slot;
using hybrid::Tape;

/// The arithmetic of one instant, and all that the decisions at that instant took from it. Another member that passes
/// the same checks would get the same decisions.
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
  struct Assignment {
    std::size_t symbol;
    Slot slot;
  };

  /// The symbols that it reads. It writes to slots of its own alone, so a failed check has changed nothing.
  std::vector<std::size_t> inputs;
  Tape tape;
  std::vector<SignCheck> signs;
  std::vector<SlotValue> equalities;
  std::vector<Assignment> assignments;
};

/// Builds a Trace from what a Workspace does.
class TraceRecorder {
 public:
  /// `is_discrete` marks the symbols that follow from the decisions, such as the sides. They count as constants.
  TraceRecorder(hybrid::Evaluator& evaluator, const std::vector<bool>& is_discrete)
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

  hybrid::Evaluator& evaluator_;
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
