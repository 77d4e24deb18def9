#pragma once

#include <optional>

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// Chooses the size of the box for a recipe that has its balls and obstacles. It is as read_box_size() gives it, except
/// that box.packing_fraction is that of the open volume, and that containers give a box which has neither key. `box` is
/// [box]. Throws InputError.
Vec3 choose_box_size(const Setting& box, const StartRecipe& recipe, const std::optional<Vec3>& lattice_shape);

}  // namespace carom
