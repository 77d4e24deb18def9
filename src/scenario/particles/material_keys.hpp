#pragma once

#include <string>
#include <vector>

#include "scenario/schema/keys.hpp"

// The keys that say how contacts bounce. Several tables share them.
namespace carom {

/// The keys of [collisions] and [[pair]].
std::vector<Key> collision_keys();

/// The keys by which the `table` "wall" or "obstacle" overrides those for all walls.
std::vector<Key> surface_material_keys(const std::string& table);

}  // namespace carom
