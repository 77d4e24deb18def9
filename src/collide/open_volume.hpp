#pragma once

#include <cstdint>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

// The part of the box that obstacles leave to the balls. Obstacles that are not active do not count. Nor do those that
// act on some species alone, unless one of those is named.
namespace carom {

/// The share of the volume within `bounds` that is open. It has the same bits on every machine. It is exact unless
/// obstacles cut each other, or a wall cuts a curved one, and is then good to about 10^-4.
double open_share(const BoxGeometry& geometry, const Bounds& bounds, std::int32_t species = unlisted_species);

/// Whether a point lies inside every container, in front of every plane, and outside every solid obstacle.
bool is_open(const Vec3& point, const BoxGeometry& geometry, std::int32_t species = unlisted_species);

}  // namespace carom
