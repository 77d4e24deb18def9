#pragma once

#include "carom/particles/system.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Reads the [[obstacle]] tables' shapes into a system that has its box. A table with `repeat` gives one
/// obstacle for each place in its array, with x varying fastest. `copies` is the number of copies that start.replicate
/// will make of the box, and counts towards the limit on obstacles. Throws InputError.
void read_obstacles(const Setting& root, double copies, ParticleSystem& system);

}  // namespace carom
