#pragma once

#include <vector>

#include "collide/box_geometry.hpp"
#include "particles/start/recipe.hpp"

namespace carom {

/// The geometry of one copy of the box. Contact distances refer to each species' mean radius, so its table counts the
/// balls that are still to be placed too.
BoxGeometry geometry_for(const StartRecipe& recipe);

/// Finds positions for the balls of each species, so that they overlap neither each other, nor the given particles, nor
/// the obstacles. It narrows the species' regions to their containers, and records the methods that were used in
/// `report`. Throws InputError, naming the species, if the balls do not fit.
std::vector<std::vector<Vec3>> place_species(StartRecipe& recipe, StartReport& report);

}  // namespace carom
