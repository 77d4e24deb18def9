#pragma once

#include "carom/particles/conditions.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

/// The mass that a source gives a new ball of this radius.
inline double mass_from(const ParticleSource& source, double radius, int dimensions) {
  return source.density ? *source.density * ball_volume(radius, dimensions) : source.mass;
}

}  // namespace carom
