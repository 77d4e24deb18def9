#pragma once

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// What wells, steps and bonds need between two epochs. The epoch must have bands.
namespace carom {

/// Finds every pair's band from its distance. That is done only where no event has decided it: at the start, and when
/// the potentials, the radii or the particles have been changed.
void recapture(State& state, Workers& workers);

/// The least EpochParameters::reach that takes in every step and every bond, before any growth.
double reach_of_bands(const State& state);

/// By what factor the radii can grow before a range would be too long for the box.
double room_for_ranges(const State& state);

}  // namespace carom
