#pragma once

#include <variant>

#include "carom/core/vec3.hpp"

namespace carom {

/// A radius of zero makes it a point.
struct FixedBall {
  Vec3 center{};
  double radius = 0;
};

/// A line of no thickness, in two dimensions. Balls bounce off both its sides and its ends.
struct Segment {
  Vec3 from{};
  Vec3 to{};
};

/// Balls stay on the side that `normal` points to. It must be parallel to every periodic axis.
struct Plane {
  Vec3 point{};
  Vec3 normal{};
};

/// Along periodic axes it repeats with the box.
using Obstacle = std::variant<FixedBall, Segment, Plane>;

}  // namespace carom
