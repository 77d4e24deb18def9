#pragma once

#include "particles/state/state.hpp"

namespace carom {

/// Brings the walls' vibration in line with the conditions at an epoch's start, without letting a wall jump. Returns
/// how long the epoch may last: until a change that has to wait is due, and no longer than the phases stay accurate.
double update_walls(State& state);

/// Moves the walls to where they are at the epoch's end. Where they travel, the epoch's box follows them.
void advance_walls(State& state);

/// Works out what obstacles leave open of the volume and of the walls that travel, if that is out of date.
void update_open_volume(State& state);

}  // namespace carom
