#pragma once

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// Decides between two epochs who sleeps. Whether a ball is held up depends on a whole pile, so it cannot be an event of
// one or two flights. But between epochs all balls are level in time, and the decision is a pure function of the state.
// Only waking by a hit cannot wait, and is part of the collision; see collide/sleeper.hpp.
namespace carom {

struct SleepPlan {
  /// When the next review is due, at which time the epoch must end.
  double review_at = never;
  /// Whether all balls sleep, so that nothing can happen.
  bool is_silent = false;
};

/// Wakes the sleepers that have lost their support, and puts the slow balls that have one to sleep. Call it when an
/// epoch begins, once the collapse guard has been set.
SleepPlan review_sleep(State& state, Workers& workers);

}  // namespace carom
