#pragma once

#include <array>
#include <optional>
#include <span>

#include "particles/state/event.hpp"

namespace carom {

/// Something that a ball touches, or nearly so.
struct Prop {
  /// The unit vector from it to the ball.
  Vec3 normal;
  double gap;
  /// The place of a ball's flight, or else `fixed_prop`.
  Partner partner;
  bool has_friction;
};

inline constexpr Partner fixed_prop = first_wall_code;

/// The partners of up to three props that hold a ball together. Places that are not needed hold `fixed_prop`.
using Cradle = std::array<Partner, 3>;

/// Finds props that keep a ball from sinking further than `depth` against the unit vector `up`, if there are any.
///
/// If `up` is a sum of normals with weights that are not negative, then the ball can sink no further than the sum of
/// their gaps with those weights. As many props as there are dimensions are always enough.
std::optional<Cradle> find_cradle(std::span<const Prop> props, const Vec3& up, double depth, int dimensions);

}  // namespace carom
