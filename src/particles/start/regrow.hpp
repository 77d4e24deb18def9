#pragma once

#include <string>
#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// Removes the particles' overlaps, and notes how far they have moved. Only their places change. They are pushed apart
/// or, if they are too crowded for that, shrunken and grown back in thermal motion. Throws InputError.
void regrow(ParticleSystem& system, const SetUpMeans& means, std::vector<std::string>& notes);

}  // namespace carom
