#pragma once

#include "particles/start/recipe.hpp"

namespace carom {

/// Moves the balls that overlap each other, a wall or an obstacle, and those that they then touch, about as little as
/// it takes. Returns false if they are too crowded; they then overlap less, and may have moved.
bool push_apart(ParticleSystem& system, const SetUpMeans& means);

}  // namespace carom
