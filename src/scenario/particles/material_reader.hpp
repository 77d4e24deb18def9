#pragma once

#include <vector>

#include "carom/particles/conditions.hpp"
#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

// These functions read the coefficients of contacts. Each throws InputError.
namespace carom {

/// Reads the coefficients that a [[pair]], [[wall]] or [[obstacle]] table gives.
Material read_material(const Setting& table);

/// Reads all of [collisions] but its contact distances.
Collisions read_collisions(const Setting& table);

/// Reads the [[pair]] tables.
std::vector<PairMaterial> read_pair_materials(const Setting& root, const std::vector<SpeciesRecipe>& species);

/// Whether a friction or a tangential restitution is given anywhere in this part of a scenario.
bool mentions_friction(const Value& value);

}  // namespace carom
