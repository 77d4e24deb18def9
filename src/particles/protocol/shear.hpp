#pragma once

#include "particles/state/state.hpp"

// What Lees-Edwards shear needs between two epochs.
namespace carom {

/// Prepares the measurements of an epoch that begins, and returns how long shear lets it last.
double plan_shear(State& state);

/// Adds to each velocity the change in the flow that a new shear rate makes, so that the motion about the flow stays as
/// it is. Call it before the state gets that rate.
void change_flow(State& state, double shear_rate);

}  // namespace carom
