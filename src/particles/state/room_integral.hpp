#pragma once

#include "collide/drag_clock.hpp"
#include "collide/wall.hpp"
#include "core/archive.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

/// The integrals over time of the open volume between the walls, and of its cross section at right angles to each axis.
struct RoomIntegral {
  double volume = 0;
  Vec3 area{};

  /// Adds a `duration` in which the walls were `size` apart on average.
  void add(const Vec3& size, double duration, const EpochParameters& epoch) {
    const double enclosed = volume_of(size, epoch.dimensions);
    volume += enclosed * epoch.open_share * duration;
    for (int axis = 0; axis < epoch.dimensions; ++axis)
      area[axis] += enclosed / size[axis] * epoch.open_area[axis] * duration;
  }

  /// Adds an epoch up to `time` on its clock.
  void add(double time, const EpochParameters& epoch) {
    add(mean_bounds(0, time, epoch).size(), real_time(time, epoch.drag), epoch);
  }

  void transfer(Archive& archive) { archive(volume, area); }
};

}  // namespace carom
