#pragma once

#include <array>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "core/workers.hpp"

// What the analyses that follow particles over time compare between two snapshots.
namespace carom {

/// The unwrapped positions. Along the `conserved` axes they are taken from the centre of mass, unless there is only one
/// particle.
std::vector<Vec3> centred_places(std::span<const Particle> particles, const Box& box,
                                 const std::array<bool, 3>& conserved, Workers& workers);

/// The velocities, less that of the centre of mass in the same way.
std::vector<Vec3> centred_velocities(std::span<const Particle> particles, const std::array<bool, 3>& conserved,
                                     Workers& workers);

/// Has 1 for each axis along which particles can diffuse, and 0 for the others. Walls end the displacement across them,
/// so these are the periodic axes, or all if none is periodic.
Vec3 free_axes_of(const Box& box);

}  // namespace carom
