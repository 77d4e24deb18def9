#pragma once

#include "particles/start/recipe.hpp"

namespace carom {

/// The mean spacing of the particles where they are: that of the whole box, unless they start in a part of it or
/// `fall` into one. It needs no placement.
double occupied_spacing(const StartRecipe& recipe, bool fall);

/// The same as if they filled the box evenly.
double even_spacing(const StartRecipe& recipe);

}  // namespace carom
