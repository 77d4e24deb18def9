#pragma once

#include <cstdint>
#include <vector>

#include "particles/start/recipe.hpp"

namespace carom {

struct Grown {
  /// Empty if the balls jammed.
  std::vector<Particle> particles;
  /// The share of their volume that they reached.
  double share = 0;
};

/// Shrinks the particles of `system`, scatters them over the region and lets them grow back among its obstacles.
/// `fraction` is their packing fraction in the region.
Grown place_by_growth(ParticleSystem system, const Region& region, double fraction, const GrowthMeans& means);

/// Shrinks the particles until none overlaps, and lets them grow back. Only their places change. Throws InputError.
void regrow(ParticleSystem& system, const GrowthMeans& means);

}  // namespace carom
