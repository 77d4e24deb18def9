#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "carom/core/vec3.hpp"

namespace carom {

/// A disk or sphere that never moves. A radius of zero makes it a point.
struct FixedBall {
  Vec3 center{};
  double radius = 0;
  /// Whether it is a container, which keeps the balls inside it.
  bool inside = false;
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

/// A round cylinder with flat ends, for three dimensions only. `from` and `to` are the centres of its ends.
struct Cylinder {
  Vec3 from{};
  Vec3 to{};
  double radius = 0;
  /// Whether it is a container, which keeps the balls inside it. A container has no end where it reaches a wall of the
  /// box at right angles, and none at all if it spans a periodic axis.
  bool inside = false;
};

/// A surface of triangles without thickness, for three dimensions only. Balls bounce off both its sides.
struct Mesh {
  using Triangle = std::array<Vec3, 3>;
  /// Where the balls are. That decides where they are placed, and which volume is open. A mesh that is not closed has
  /// no inside, and must have `both`.
  enum class Side : std::uint8_t { both, outside, inside };

  std::vector<Triangle> triangles;
  Side side = Side::both;
};

/// A fixed shape that particles bounce off as off the walls, unless it has an ObstacleMaterial. Along periodic axes, an
/// obstacle repeats with the box.
using Obstacle = std::variant<FixedBall, Segment, Plane, Cylinder, Mesh>;

/// What `count` obstacles, from the index `first` on, do to the balls that reach them.
struct ObstacleRole {
  std::size_t first = 0;
  std::size_t count = 1;
  /// An obstacle that is not active is not there. When it comes back, the balls in its way are pushed aside.
  bool active = true;
  /// Whether a ball that touches it leaves the system.
  bool absorbs = false;
  /// If this is above zero, balls leave it as if from a gas at this temperature.
  double temperature = 0;
  /// The species that it acts on. All others pass through it. If the list is empty, it acts on all.
  std::vector<std::int32_t> species;
  bool operator==(const ObstacleRole&) const = default;
};

}  // namespace carom
