#pragma once

#include <array>
#include <optional>

#include "core/random.hpp"
#include "particles/start/recipe.hpp"

namespace carom {

/// Where the centre of a ball can lie if the ball is to be inside the box and a region. Where the region is thinner
/// than the ball, the centre lies in its middle.
struct SiteDomain {
  SiteDomain(const Box& box, const Region& region, double radius);

  int dimensions;
  /// The cuboid around the domain.
  Vec3 low{};
  Vec3 high{};
  /// Whether it spans a periodic axis, so that `high` is `low` again.
  std::array<bool, 3> wraps{};
  std::optional<Ball> ball;
  /// That the balls may fill, counting the part of a round region that is outside the box.
  double volume = 0;
  bool is_empty = false;

  /// Uniform in the cuboid.
  [[nodiscard]] Vec3 draw(RandomStream& random) const;

  /// For a point in the cuboid.
  [[nodiscard]] bool contains(const Vec3& point) const;
};

}  // namespace carom
