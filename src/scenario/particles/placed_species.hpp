#pragma once

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Reads a table with `from` and `to`, or with `center` and `radius`. Throws InputError.
Region read_region(const Setting& region, int dimensions);

/// Reads the [[species]] tables of a scenario without a start file into `recipe`, whose box must have its dimensions
/// already. Each species either lists its positions, or gives a count and a way to place them. Throws InputError.
void read_placed_species(const Setting& root, StartRecipe& recipe);

}  // namespace carom
