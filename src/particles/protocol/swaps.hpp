#pragma once

#include <optional>

#include "core/workers.hpp"
#include "particles/state/state.hpp"

// Swap Monte Carlo. A swap joins two distant places, so the attempts are made in batches, between two epochs.
namespace carom {

/// Returns the time at which the next batch is due. Call it as an epoch begins, once that has its scales.
double plan_swaps(State& state);

/// Makes the attempts of a batch, if one is due. Without a thermostat, the kinetic energy pays for any change in the
/// potential energy, and this returns the temperature that the caller must rescale the velocities to.
std::optional<double> swap_radii(State& state, Workers& workers);

}  // namespace carom
