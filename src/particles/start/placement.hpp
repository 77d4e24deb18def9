#pragma once

#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// Positions for each species that overlap neither each other, the given particles nor the obstacles.
/// The `report` gets the methods that were used. Throws InputError, naming the species, if they do not fit.
std::vector<std::vector<Vec3>> place_species(const StartRecipe& recipe, StartReport& report);

}  // namespace carom
