#pragma once

#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// Finds positions for the balls of each species, so that they overlap neither each other, nor the given particles, nor
/// the obstacles. It narrows the species' regions to their containers, and records the methods that were used in
/// `report`. Throws InputError, naming the species, if the balls do not fit.
std::vector<std::vector<Vec3>> place_species(StartRecipe& recipe, StartReport& report);

}  // namespace carom
