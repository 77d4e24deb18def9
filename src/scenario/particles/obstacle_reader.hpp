#pragma once

#include "scenario/particles/start_reader.hpp"
#include "scenario/schema/setting.hpp"

// Both functions throw InputError.
namespace carom {

/// Reads the [[obstacle]] tables into a start that has its species and copies, and all of its box but perhaps the size.
/// A table with `repeat` gives one obstacle for each place in its array, with x varying fastest. The paths of STL files
/// must have been made absolute.
void read_obstacles(const Setting& root, Start& start);

/// Checks the obstacles against the box, once that has its size, and notes the meshes that seem to be misplaced.
void check_obstacles_in_box(const Setting& root, Start& start);

}  // namespace carom
