#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "equations/running/member.hpp"
#include "equations/running/replay.hpp"

namespace carom::equations {

/// Groups the members that one step has interrupted in the same way, and takes them through their Shortcuts together.
class RoutineInstants {
 public:
  RoutineInstants(const Chart& chart, hybrid::MemberStates& states, std::vector<Member>& members)
      : time_symbol_(chart.time), states_(states), members_(members), replay_(chart) {}

  /// Whether nothing but the state chart has a say at this interruption: no limit is near, and no test is due.
  bool is_routine(const hybrid::Interruption& interruption);

  /// This is hybrid::Dynamics::resume_together().
  hybrid::LaneSet resume(std::span<const hybrid::Interruption> all);

 private:
  hybrid::LaneSet take_shortcut(const Shortcut& shortcut, std::span<const hybrid::Interruption> all,
                                hybrid::LaneSet candidates);
  void account_for(const Shortcut& shortcut, std::size_t index, double* values);

  std::size_t time_symbol_;
  hybrid::MemberStates& states_;
  std::vector<Member>& members_;
  Replay replay_;
  Replay::Group group_;
};

}  // namespace carom::equations
