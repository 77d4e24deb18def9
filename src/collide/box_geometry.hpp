#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "collide/contact_table.hpp"
#include "collide/obstacle_roles.hpp"
#include "core/vector_math.hpp"

namespace carom {

class ObstacleField;

/// The box in the form that distances are computed from, together with what else decides where a ball may be. The
/// public Box says what the user asked for; this holds the derived numbers, so that inner loops need no branch on the
/// kind of boundary. Starts, checks and analyses need no more than this.
struct BoxGeometry {
  int dimensions = 2;
  Vec3 size{};
  std::array<bool, 3> walled{};
  /// The side and its reciprocal along periodic axes. Both are zero along the others, where wrapping then does nothing.
  Vec3 period{};
  Vec3 inverse_period{};
  /// As in the Box. That of an epoch is the tilt at its start.
  double tilt = 0;

  ContactTable contacts;
  /// Null if there are no obstacles.
  std::shared_ptr<const ObstacleField> obstacles;
  /// Null if every obstacle reflects every ball.
  std::shared_ptr<const ObstacleRoles> roles;

  /// Whether the obstacle is there for a ball of this species.
  [[nodiscard]] bool obstacle_acts_on(std::size_t obstacle, std::int32_t species) const {
    return !roles || roles->acts_on(obstacle, species);
  }
};

/// The shortest vector that differs from `separation` by whole periods. In a tilted box, that holds only if the result
/// is shorter than half the period along y.
inline Vec3 nearest_image(Vec3 separation, const BoxGeometry& geometry) {
  if (geometry.tilt != 0) [[unlikely]]
    separation[0] -= nearest_whole(per_axis_product(separation, geometry.inverse_period))[1] * geometry.tilt;
  const Vec3 periods = nearest_whole(per_axis_product(separation, geometry.inverse_period));
  return separation - per_axis_product(periods, geometry.period);
}

/// The offsets from the nearest periodic image to all images that can be within `distance`. They are in whole periods,
/// and in lexicographic order.
std::vector<Vec3> images_within(double distance, const BoxGeometry& geometry);

}  // namespace carom
