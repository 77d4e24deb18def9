#pragma once

#include <optional>
#include <string>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// Walls that travel, at a set speed or under a pressure. A wall that every hit changed would couple all tiles. So each
// keeps its speed within an epoch, and is reviewed every few collisions a particle, from the exact impulse on it.
// Shear imposes a strain as such a wall does, and can jam the balls too, so the same reviews watch it.
namespace carom {

/// Plans the first review, if that has not been done. Returns the time of the next one, or `never` if there is nothing
/// to review.
double plan_pistons(State& state);

/// If a review is due at the end of the epoch that has just ended, this gives the walls under pressure their new
/// speeds. If a wall is crushing the balls, or shear has jammed them, it returns how far that has got.
std::optional<std::string> review_pistons(State& state, Workers& workers);

}  // namespace carom
