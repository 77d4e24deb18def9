#pragma once

#include <span>
#include <vector>

#include "collide/box_geometry.hpp"
#include "particles/start/recipe.hpp"

namespace carom {

/// Removes overlaps with about the least movement possible. It moves the balls that overlap each other, a wall or an
/// obstacle, and any balls that those then touch. It brings bonds into their ranges too. Returns false if the balls are
/// too crowded; they may then have moved, and overlap less than before.
bool push_apart(ParticleSystem& system, const SetUpMeans& means);

/// Does the same between these `walls`, in steps so short that no ball jumps over a thin obstacle.
bool push_apart_gently(std::vector<Particle>& particles, std::span<const Bond> bonds, const BoxGeometry& geometry,
                       const Bounds& walls);

}  // namespace carom
