#pragma once

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Whether a stage may change this key of an [[obstacle]] table. It may change what an obstacle does, but not its
/// shape.
bool is_role_or_material_key(std::string_view name);

/// Reads what the [[obstacle]] tables of a scenario or a stage do to the balls, and replaces the obstacles' roles and
/// materials in the `conditions`. Those cover the copies that start.replicate will make. Throws InputError.
void read_obstacle_roles(const Setting& root, const StartRecipe& recipe, Conditions& conditions);

}  // namespace carom
