#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "equations/running/sliding.hpp"
#include "equations/running/workspace.hpp"

namespace carom::equations {

/// Measures the gap of one surface in one mode. A gauge's tapes rely on those of the gauges before it.
struct Gauge {
  /// A copy of the chart's surface, and its index there.
  Surface surface;
  std::size_t index = 0;
  /// For the knot of a cell, the argument, which is computed before the gap.
  Computation argument;
  Tape tape;
  Slot gap = 0;
  /// Whether the surface has sides. The others only end steps.
  bool has_sides = false;
  /// Whether a rate or another gap depends on its side, and not only a trigger.
  bool is_switch = false;
};

/// An Exit, ready to be evaluated.
struct ExitPlan {
  const Transition* transition = nullptr;
  std::size_t index = 0;
  Computation times;
  /// It has no result if the transition has no `if`.
  Computation filter;
  Computation values;
  std::vector<std::size_t> targets;
};

/// All that is worked out once for a mode, when the first member enters it.
struct ModePlan {
  ModePlan(Workspace& work, std::size_t mode_index);

  const ChartMode& mode;
  std::size_t index;
  /// The mode's flows, and that of the time if any of its formulas needs it.
  Flows flows;
  /// One for each surface that the flows and the triggers use, in the chart's order.
  std::vector<Gauge> gauges;
  std::unordered_map<std::size_t, std::size_t> gauge_of_surface;
  bool has_switches = false;
  /// Whether it has no cells, and no triggers but `when` and `becomes`.
  bool can_be_traced = true;
  std::vector<ExitPlan> exits;
  /// For each of the chart's transitions, whether it can fire here.
  std::vector<bool> has_exit;
  Computation outputs;

 private:
  void add_gauges(Workspace& work);
};

}  // namespace carom::equations
