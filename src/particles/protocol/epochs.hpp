#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// What happens between two epochs.
namespace carom {

/// The state at time zero of a system that has passed validate().
State make_state(const ParticleSystem& system, Defaults defaults = Defaults::current,
                 const std::array<WallState, wall_count>& walls = {});

/// Starts every particle's next flight now, wraps it into the box, drops those that were absorbed, and sets the clock
/// to zero.
void end_epoch(State& state, Workers& workers);

/// Derives the epoch's parameters, its length and the scales from the conditions. All flights must start at zero.
void begin_epoch(State& state, Workers& workers);

/// Gives the hop speed to every ball that rests on a surface, which would otherwise collide with it endlessly at one
/// instant. Call it after begin_epoch(), at the start and after imposed changes.
void lift_resting_balls(State& state);

/// What has happened between two epochs.
struct EpochTurn {
  /// The id of each particle that has been inserted, and the index of its source.
  std::vector<std::pair<Index, std::int32_t>> arrivals;
  /// Why the run cannot go on: a growth has jammed, and been stopped; a wall or shear is crushing the balls; or a
  /// source has no room.
  std::optional<std::string> fault;
};

/// Ends an epoch that has run its length, swaps, rescales and inserts what is due, and begins the next.
EpochTurn turn_epoch(State& state, Workers& workers);

}  // namespace carom
