#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "equations/running/logic.hpp"
#include "equations/running/mode_plan.hpp"

namespace carom::equations {

/// What the triggers remember of a member, besides its symbols.
struct TriggerState {
  std::uint64_t seed = 0;
  /// The last instant at which the clock was read. The ticks of `at` and `every` up to it are over.
  double clock_read = -1;
  /// By how much the member's time falls short of the exact end of the delay that has just run out. Passing that on
  /// keeps a chain of `after` from drifting.
  double shortfall = 0;

  /// Stands in for an instant in a mode that has no timers.
  void pass_instant(double time) {
    if (time != clock_read) shortfall = 0;
    clock_read = time;
  }
};

/// Thrown where a member's parameters or state give a transition a time that it cannot use.
struct UnusableTime {
  std::string reason;
};

/// Decides which transitions act at one instant, in which order, and when the next one is scheduled. docs/equations.md
/// states the rules. Each function works on the member in the workspace.
class Triggers {
 public:
  explicit Triggers(Workspace& work) : work_(work), moments_(work.chart.transitions.size()) {}

  void begin_instant(TriggerState& member);
  /// Runs a computation, after drawing the random numbers that it needs.
  void compute(const Computation& computation);
  void draw_waiting_times();

  /// Starts a mode's timers and conditions. `left` is the mode before, or null at the start of the run.
  void enter(const ModePlan& plan, const ModePlan* left, const Verdict& verdict);

  struct Firing {
    /// This is null if no trigger is due.
    const ExitPlan* exit = nullptr;
    /// Whether the transition's `if` lets it act.
    bool acts = false;
  };

  /// Fires the first trigger that is due.
  Firing next(const ModePlan& plan, const Verdict& verdict);
  /// Makes that transition's assignments.
  void act(const ModePlan& plan, const ExitPlan& exit);

  /// Ends the instant, and returns the time of the next scheduled trigger.
  double end_instant(const ModePlan& plan, const Verdict& verdict);

 private:
  /// What has happened to a transition at the present instant.
  struct Moment {
    /// The rest holds only if this is the present instant.
    std::uint64_t instant = 0;
    bool has_fired = false;
    bool was_refused = false;
    /// For `when`, whether its condition held before any transition acted. For `becomes`, whether it has turned true
    /// and waits for its turn.
    bool is_pending = false;
  };

  Moment& moment_of(const ExitPlan& exit) {
    Moment& moment = moments_[exit.index];
    if (moment.instant != instant_) moment = {instant_};
    return moment;
  }

  void follow_condition(const ExitPlan& exit, Verdict::Truth truth);
  bool is_due(const ModePlan& plan, const ExitPlan& exit, Verdict::Truth truth);
  bool fire(const ExitPlan& exit);
  void start_timer(const ExitPlan& exit);
  double first_tick_after(const ExitPlan& exit, double time);
  double draw(Draw kind);

  Workspace& work_;
  TriggerState* member_ = nullptr;
  std::uint64_t instant_ = 0;
  double time_ = 0;
  std::vector<Moment> moments_;
  /// The modes in which a transition has acted at this instant.
  std::vector<std::size_t> acted_in_;
  /// Whether one of those was a tick of the clock that changed the mode.
  bool has_tick_moved_ = false;
};

}  // namespace carom::equations
