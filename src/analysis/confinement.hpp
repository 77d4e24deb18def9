#pragma once

#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "core/archive.hpp"

namespace carom {

/// Finds the size of the container that holds the particles, whatever it is made of. It follows the smallest cuboid
/// around all the places that they have been in. That goes on growing unless something holds them back.
class Confinement {
 public:
  /// Takes the unwrapped places at a `time`. Calls must come in time order.
  void add(double time, std::span<const Vec3> places);

  /// The cuboid's side along `axis`, or `never` if it has grown by over 5 % since a quarter of the time.
  [[nodiscard]] double width(int axis) const;

  void transfer(Archive& archive) { archive(reaches_); }

 private:
  struct Reach {
    double time = 0;
    Bounds bounds;

    void transfer(Archive& archive) { archive(time, bounds.low, bounds.high); }
  };

  /// The last is the present one. Each of the others is at least twice as late as the one before it.
  std::vector<Reach> reaches_;
};

}  // namespace carom
