#pragma once

#include <span>
#include <vector>

#include "carom/particles/conditions.hpp"
#include "results/hdf5/hdf5.hpp"

// The group `parameters/flow` says what makes matter flow in each stage: the shear rate, the walls, the roles of the
// obstacles and the sources. The scenario says that too, but a reader would need its start file to work it out.
namespace carom {

/// Writes the group from the conditions of each stage, unless none has shear, a source, an obstacle with a role, or a
/// wall that slides, travels or absorbs.
void create_flow_conditions(const hdf5::Handle& parameters, std::span<const Conditions> stages);

/// Gives the conditions of each stage, or nothing if the file lacks the group. Only the shear rate, the walls, the
/// roles and the sources are filled in, and a source lacks its radii and its velocities.
std::vector<Conditions> read_flow_conditions(const hdf5::Handle& parameters);

}  // namespace carom
