#pragma once

#include <cstdint>
#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// Gives each particle the agitation and then the drift of its species.
void draw_velocities(ParticleSystem& system, const std::vector<SpeciesRecipe>& species, std::uint64_t seed);

/// As a Simulation would measure it, or zero if that is undefined.
double temperature_of(const ParticleSystem& system);

}  // namespace carom
