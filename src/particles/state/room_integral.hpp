#pragma once

#include "collide/wall.hpp"
#include "core/archive.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

/// The integrals over time of the volume between the walls, and of its cross section at right angles to each axis.
struct RoomIntegral {
  double volume = 0;
  Vec3 area{};

  /// Adds the first `duration` of an epoch.
  void add(double duration, const EpochParameters& epoch) {
    const Vec3 size = mean_bounds(0, duration, epoch).size();
    const double more = volume_of(size, epoch.dimensions) * duration;
    volume += more;
    for (int axis = 0; axis < epoch.dimensions; ++axis) area[axis] += more / size[axis];
  }

  void transfer(Archive& archive) { archive(volume, area); }
};

}  // namespace carom
