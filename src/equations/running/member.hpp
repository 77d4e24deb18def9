#pragma once

#include <cmath>

#include "equations/running/progress.hpp"
#include "equations/running/shortcuts.hpp"
#include "equations/running/sides.hpp"
#include "equations/running/triggers.hpp"
#include "hybrid/member_states.hpp"

namespace carom::equations {

/// What is kept of a member between its interruptions, besides its symbols and its hybrid::MemberState.
struct Member {
  TriggerState triggers;
  Progress progress;
  /// The number of steps that the lanes were last allowed. Replayed instants do not renew it.
  double granted_steps = 0;
  /// The time at which the last bridge ended, and the length for one that goes on from there to try first.
  double bridge_end = 0;
  double bridge_length = 0;
  Sides::Outlook outlook;
  /// This is null if there can be no shortcut for its next instant.
  Situation* situation = nullptr;
  /// The transition whose trigger fired last, and when. A message about a pile of events names it.
  const Transition* last_fired = nullptr;
  double last_firing = -HUGE_VAL;
};

/// Has a member take its next steps by a regime's equations.
inline void follow(Regime& regime, hybrid::MemberState& state) {
  state.mode = {regime.plan.index};
  state.program = &regime.program();
  state.queue = regime.queue;
  state.on_guard = 0;
}

}  // namespace carom::equations
