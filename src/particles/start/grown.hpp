#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

/// The outcome of growing shrunken balls back to their full size.
struct GrowthOutcome {
  /// The balls at their full size. This is empty if they jammed before reaching it.
  std::vector<Particle> particles;
  /// The share of their full volume that the balls reached.
  double share = 0;
};

/// Makes a dense, disordered start by Lubachevsky-Stillinger growth. It shrinks the particles of `system`, scatters
/// them over the region, and lets them grow back among the obstacles. `fraction` is their packing fraction in the
/// region at full size. The particles must be in groups by their `species`, which say what chains they form.
GrowthOutcome place_by_growth(ParticleSystem system, std::span<const SpeciesRecipe> species, const Region& region,
                              double fraction, const SetUpMeans& means);

/// Clears the system's conditions, except for which obstacles are there for which balls.
void keep_roles_of_presence(ParticleSystem& system);

/// Returns the system with its radii and contact distances multiplied by `scale`, with equal masses, and without
/// anything that would drive or damp it.
ParticleSystem shrunken(ParticleSystem system, double scale);

/// Lets a system that has been shrunken by `scale` grow back. If it jams just short of its full size, it starts again
/// and grows more slowly.
GrowthOutcome grow_back_with_retries(ParticleSystem system, double scale, const SetUpMeans& means);

}  // namespace carom
