#pragma once

#include <cstdint>
#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// Gives each particle the agitation and then the drift of its species.
void draw_velocities(ParticleSystem& system, const std::vector<SpeciesRecipe>& species, std::uint64_t seed);

}  // namespace carom
