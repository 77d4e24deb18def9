#pragma once

#include <span>
#include <vector>

#include "particles/start/recipe.hpp"
#include "scenario/particles/stage_reader.hpp"
#include "scenario/schema/keys.hpp"
#include "scenario/schema/setting.hpp"

// The [[source]] tables. The functions that read them throw InputError.
namespace carom {

std::vector<Key> source_keys();

/// Reads the sources of one stage's settings, apart from the sizes and masses of their balls.
std::vector<ParticleSource> read_sources(const Setting& settings, const StartRecipe& recipe);

/// Gives the sources of all stages the sizes and masses of their species, which `root` has. It refuses a source that
/// has no room for those, or nothing to recycle.
void supply_sources(const Setting& root, const StartRecipe& recipe, std::span<Stage> stages);

}  // namespace carom
