#pragma once

#include <optional>

#include "carom/core/vec3.hpp"
#include "live/drives.hpp"
#include "scenario/schema/value.hpp"

// These functions write the sliders' changes into the tree of a particle scenario, which must already have been
// validated.
namespace carom::live {

/// The values that the user has set with sliders. A field is empty as long as the scenario's own value applies.
struct ParticleSettings {
  std::optional<Vec3> gravity;
  std::optional<double> restitution;
  std::optional<double> wall_restitution;
  /// The mean radius of the particles.
  std::optional<double> radius;
  Drives drives;
};

/// Writes every setting except the radius into the scenario, so that it holds in all stages.
void write_conditions(Value& root, const ParticleSettings& settings, int dimensions);

/// Multiplies the species' radii and contact distances by `factor`. The box is fixed at `size`, which is its size
/// before replication.
void scale_radii(Value& root, double factor, const Vec3& size, int dimensions);

/// Makes the scenario begin with a stage of growth, for radii that are too large to be placed directly. That stage
/// replaces any growth that the scenario has. If no other stage is left, one of this `duration` follows.
void begin_with_growth(Value& root, double rate, double packing_fraction, double duration);

}  // namespace carom::live
