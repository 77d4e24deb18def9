#pragma once

#include <cstdint>
#include <span>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// Finds the balls that are held up against gravity. A ball is held if it could sink no further than a small gap while
// its neighbours stay where they are. Those neighbours must be held in turn. One of them is always lower than the ball,
// so every such chain ends on a wall or an obstacle, and no cluster can hold itself in the air.
namespace carom {

/// A `slow` ball is awake, but has come to rest. A `gliding` one counts as slow if it is near no other ball.
enum class Wakefulness : std::uint8_t { moving, gliding, slow, asleep };

/// Updates `balls`, which is in the order of the flights. A sleeper stays asleep while it is held by balls of any kind,
/// within twice the `gap`. A slow ball falls asleep if it is held by sleepers and by others that fall asleep with it,
/// and if its spin makes it slip no faster than `speed` where it has friction. All the rest are left `moving`. All
/// flights must start at zero.
///
/// If the bed `is_calm`, balls that are being pushed along a level floor stay awake. Under a pour, some neighbour
/// always moves, and that rule would keep the whole bed awake.
void settle_sleepers(std::span<Wakefulness> balls, const State& state, double gap, double speed, bool is_calm,
                     Workers& workers);

}  // namespace carom
