#pragma once

#include <variant>

#include "carom/core/vec3.hpp"

namespace carom {

/// A disk or sphere that never moves. A radius of zero makes it a point.
struct FixedBall {
  Vec3 center{};
  double radius = 0;
};

/// A line segment without thickness, for two dimensions only. Balls bounce off both its sides and both its ends.
struct Segment {
  Vec3 from{};
  Vec3 to{};
};

/// An infinite plane through `point`, or a line in two dimensions. Balls stay on the side that `normal` points to. The
/// plane must be parallel to every periodic axis.
struct Plane {
  Vec3 point{};
  Vec3 normal{};
};

/// A fixed shape that particles bounce off as off the walls, unless it has an ObstacleMaterial. Along periodic axes, an
/// obstacle repeats with the box.
using Obstacle = std::variant<FixedBall, Segment, Plane>;

}  // namespace carom
