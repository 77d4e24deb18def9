#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// How many obstacles a table makes in one copy of the box.
std::size_t obstacles_in(const Setting& table, int dimensions);

/// Reads what the obstacles of one table do, without saying which those are. Throws InputError.
ObstacleRole read_obstacle_role(const Setting& table, const std::vector<SpeciesRecipe>& species);

/// Whether a stage may change this key of an [[obstacle]] table. It may change what an obstacle does, but not its
/// shape.
bool is_role_or_material_key(std::string_view name);

/// Reads what the [[obstacle]] tables of a scenario or a stage do to the balls, and replaces the obstacles' roles and
/// materials in the `conditions`. Those cover the copies that start.replicate will make. Throws InputError.
void read_obstacle_roles(const Setting& root, const StartRecipe& recipe, Conditions& conditions);

}  // namespace carom
