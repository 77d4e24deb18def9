#pragma once

#include <optional>
#include <vector>

#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

// Reads wells, steps and swaps. Each function throws InputError.
namespace carom {

/// Reads the `well` or the `steps` of [collisions] or of a [[pair]], if it has either. A pair's well takes what it
/// leaves out from that of `collisions`.
std::optional<std::vector<Step>> read_steps(const Setting& table, const Setting& collisions);

/// Reads [swap], once the rest of the `conditions` is known. Returns zero if there is no such table.
/// The default depends on the packing `fraction` at the stage's end.
double read_swap_rate(const Setting& root, const StartRecipe& recipe, const Conditions& conditions, double fraction);

/// Refuses conditions that have no meaning beside wells, bonds or swaps, and a range that is too long for the box once
/// the radii have grown by `scale`.
void check_pair_settings(const Setting& root, const StartRecipe& recipe, const Conditions& conditions, double scale);

}  // namespace carom
