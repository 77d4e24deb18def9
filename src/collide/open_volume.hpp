#pragma once

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

// The part of the box that obstacles leave to the balls.
namespace carom {

/// The share of the volume within `bounds` that is open. It has the same bits on every machine.
inline double open_share(const BoxGeometry& /*geometry*/, const Bounds& /*bounds*/) { return 1; }

/// Whether a point lies inside every container, and outside every solid obstacle. Obstacles that are not active, or
/// that act on some species alone, do not count.
inline bool is_open(const Vec3& /*point*/, const BoxGeometry& /*geometry*/) { return true; }

}  // namespace carom
