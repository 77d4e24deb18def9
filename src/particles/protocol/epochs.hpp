#pragma once

#include <optional>
#include <string>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// What happens between two epochs.
namespace carom {

/// The state at time zero of a system that has passed validate().
State make_state(const ParticleSystem& system, Defaults defaults = Defaults::current,
                 const std::array<WallState, wall_count>& walls = {});

/// Starts every particle's next flight now, wraps it into the box and sets the clock to zero.
void end_epoch(State& state, Workers& workers);

/// Derives the epoch's parameters, its length and the scales from the conditions. All flights must start at zero.
void begin_epoch(State& state, Workers& workers);

/// Gives the hop speed to every ball that rests on a surface, which would otherwise collide with it endlessly at one
/// instant. Call it after begin_epoch(), at the start and after imposed changes.
void lift_resting_balls(State& state);

/// Ends an epoch that has run its length, rescales what is due, and begins the next. If growth can go no further, it
/// is stopped, and this returns why. It does the same if a wall is crushing the balls.
std::optional<std::string> turn_epoch(State& state, Workers& workers);

}  // namespace carom
