#pragma once

#include "collide/box_geometry.hpp"
#include "particles/start/recipe.hpp"

namespace carom {

/// Narrows the region of each species that is still to be placed to the containers that hold it, and finds its
/// SpeciesRecipe::open_share. Throws InputError if nothing is left of a region.
void confine_species(StartRecipe& recipe, const BoxGeometry& geometry);

}  // namespace carom
