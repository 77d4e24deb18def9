#pragma once

#include "carom/particles/conditions.hpp"
#include "core/archive.hpp"

namespace carom {

void transfer_wall(Archive& archive, Wall& wall);

/// Saves or loads the conditions as a section of their own.
void transfer_conditions(Archive& archive, Conditions& conditions);

}  // namespace carom
