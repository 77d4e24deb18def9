#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "equations/running/logic.hpp"
#include "equations/running/mode_plan.hpp"

namespace carom::equations {

/// One set of equations: those of a mode, or those for sliding along some of that mode's surfaces. Each part is worked
/// out when it is first needed.
class Regime {
 public:
  /// What is known of one surface under these equations.
  struct Approach {
    /// The gap's time derivative. It has no result if the gap is constant.
    Computation slope;
    /// If the gap is a moving variable less something else, these are that variable and the rest. A member that
    /// reaches the surface is then put exactly on it.
    std::optional<std::size_t> variable;
    Computation level;
  };

  Regime(Workspace& work, const ModePlan& mode_plan, std::vector<std::size_t> slid_gauges, SlidingFlows equations);

  const Approach& approach(std::size_t gauge) {
    return approaches_[gauge] ? *approaches_[gauge] : find_approach(gauge);
  }
  /// Computes a gauge's gap without the help of other gauges.
  const Tape& whole_tape(std::size_t gauge);
  /// The gaps whose fall ends a step: one for each gauge, and then two for each surface that is slid along. Of those
  /// two, the first is for leaving to the negative side.
  [[nodiscard]] std::vector<hybrid::Equations::Gap> gaps() const;
  const hybrid::Program& program() { return program_ ? *program_ : compile(); }
  Logic& logic() { return logic_ ? *logic_ : logic_.emplace(work_, plan, flows, shares_); }

  const ModePlan& plan;
  /// The gauges of the surfaces that are slid along, in ascending order.
  const std::vector<std::size_t> sliding;
  const Flows flows;
  const Computation rates;
  /// Its number among the regimes that exist now, and among all that have.
  std::size_t queue = 0;
  std::size_t serial = 0;

 private:
  const Approach& find_approach(std::size_t gauge);
  const hybrid::Program& compile();

  Workspace& work_;
  std::vector<NodeId> shares_;
  std::vector<std::optional<Approach>> approaches_;
  std::map<std::size_t, Tape> whole_tapes_;
  std::optional<hybrid::Program> program_;
  std::optional<Logic> logic_;
};

/// The regimes that members have needed. There are up to 2^n for n surfaces, so they cannot be made beforehand.
class Regimes {
 public:
  explicit Regimes(Workspace& work) : work_(work), plans_(work.chart.modes.size()), plain_(plans_.size()) {}

  Regime& of_mode(std::size_t mode) { return plain_[mode] != nullptr ? *plain_[mode] : add_mode(mode); }
  /// Returns null if the equations for that sliding would be too large.
  Regime* sliding(const ModePlan& plan, const std::vector<std::size_t>& gauges);
  Regime& of_queue(std::size_t queue) { return *by_queue_[queue]; }

  /// Once there are many sliding regimes, forget_unused() drops those whose queues are not among the `used`.
  [[nodiscard]] bool is_crowded() const { return sliding_.size() > room_; }
  void forget_unused(std::vector<std::size_t> used);

 private:
  Regime& add_mode(std::size_t mode);
  Regime& add(const ModePlan& plan, const std::vector<std::size_t>& gauges, SlidingFlows equations);

  static constexpr std::size_t spare_room = 256;

  Workspace& work_;
  std::vector<std::unique_ptr<ModePlan>> plans_;
  std::vector<Regime*> plain_;
  std::map<std::pair<std::size_t, std::vector<std::size_t>>, Regime*> sliding_;
  std::vector<std::unique_ptr<Regime>> by_queue_;
  std::size_t made_ = 0;
  std::size_t room_ = spare_room;
};

}  // namespace carom::equations
