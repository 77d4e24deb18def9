#pragma once

#include <optional>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

namespace carom {

inline double volume_within(const Bounds& bounds, int dimensions) {
  const Vec3 size = bounds.size();
  return size[0] * size[1] * (dimensions == 2 ? 1 : size[2]);
}

/// The volume that a ball, a cylinder or a mesh encloses within a `cuboid`, with all its periodic images. It returns
/// nothing where no formula gives that. A mesh must be one shell; see MeshSeams.
std::optional<double> enclosed_volume(const Obstacle& obstacle, const Bounds& cuboid, const BoxGeometry& geometry);

}  // namespace carom
