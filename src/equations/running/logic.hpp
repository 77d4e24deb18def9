#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "equations/running/mode_plan.hpp"

namespace carom::equations {

/// What follows from the sides of a mode's surfaces.
struct Verdict {
  struct Truth {
    /// Whether a condition holds at the present instant, and just after it.
    bool now = false;
    bool after = false;
  };

  /// One for each of the mode's exits. It is false for those that have no condition.
  std::vector<Truth> conditions;
  /// One for each gauge: whether crossing its surface could change a rate or a condition.
  std::vector<std::uint8_t> matters;
};

/// Evaluates the conditions of a mode, and finds the surfaces that must be watched until the next interruption. Those
/// are as few as can be. While `a && b` is false, one false part is enough; and a branch of `if` that is not taken
/// needs none, which is as well, since its formulas may have no value there.
class Logic {
 public:
  Logic(Workspace& work, const ModePlan& plan, const Flows& flows, std::span<const NodeId> shares);

  /// The sides are in the workspace. `is_touched` says for each gauge whether its gap counts as zero at this very
  /// instant, although it has a side just after. The result is valid until the next call.
  const Verdict& verdict(const std::vector<std::uint8_t>& is_touched);

 private:
  void evaluate(const std::vector<std::uint8_t>& is_touched, Verdict& verdict);
  void find_what_matters(const std::vector<bool>& touches, Verdict& verdict);
  void add_needed_operands(NodeId id, const std::vector<bool>& touches, std::vector<NodeId>& needed);

  Workspace& work_;
  const ModePlan& plan_;
  /// The rates, the shares of sliding, and the conditions.
  std::vector<NodeId> roots_;
  /// It computes the conditions of the exits and of every `if`.
  Tape tape_;
  /// The symbols that the tape reads, each with its gauge if it is a side.
  struct Input {
    std::size_t symbol;
    std::optional<std::size_t> gauge;
  };
  std::vector<Input> inputs_;

  /// A verdict depends on the inputs alone, and a model meets few combinations of them, so the last ones are kept.
  struct Remembered {
    std::uint64_t key = UINT64_MAX;
    Verdict verdict;
  };
  std::array<Remembered, 64> remembered_;
};

}  // namespace carom::equations
