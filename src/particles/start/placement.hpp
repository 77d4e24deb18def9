#pragma once

#include <cstdint>
#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// Positions for each species that overlap neither each other nor the given particles.
/// Throws InputError, naming the species, if they do not fit.
std::vector<std::vector<Vec3>> place_species(const ParticleSystem& given, const std::vector<SpeciesRecipe>& species,
                                             std::uint64_t seed);

}  // namespace carom
