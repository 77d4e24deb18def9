#include "equations/running/progress.hpp"

#include <fmt/format.h>

namespace carom::equations {

void Progress::add_test(std::optional<double> time_scale) {
  ++tests_;
  if (!time_scale) return;
  ++stiff_tests_;
  time_scale_ = *time_scale;
}

Failure Progress::out_of_steps(double time, double t_end) const {
  if (2 * stiff_tests_ <= tests_) return {MemberStatus::too_many_steps};
  return {
      MemberStatus::stiff,
      fmt::format("the model is stiff: a part of it settles within {:.2g}, which keeps the steps that short although "
                  "the motion is slow. {:.0f} steps reached only t = {:.10g}. Replace that part by a formula for its "
                  "equilibrium, or raise max_steps to about {:.1g}",
                  time_scale_, steps_, time, 2 * steps_ * t_end / time)};
}

Failure Progress::out_of_events(const std::string& last_transition) const {
  // Rounding can keep up bounces that are too small to be real, and some series of events converge very slowly.
  return crowd_size_ > 100 ? pile_up(crowd_start_, last_transition) : Failure{MemberStatus::too_many_events};
}

Failure pile_up(double time, const std::string& last_transition) {
  if (last_transition.empty()) {
    return {MemberStatus::zeno, fmt::format("events pile up at t = {:.13g}: the flow switches without end there. Add a "
                                            "resting mode, and a transition to it once the motion is small",
                                            time)};
  }
  return {
      MemberStatus::zeno,
      fmt::format("events pile up at t = {:.13g}: the transition {} fires without end. Add a resting mode, and before "
                  "that transition one that goes to it once the motion is small. If it is only to fire as its "
                  "condition turns true, use becomes",
                  time, last_transition)};
}

}  // namespace carom::equations
