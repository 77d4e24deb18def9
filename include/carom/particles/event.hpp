#pragma once

#include <array>
#include <cstdint>

#include "carom/core/vec3.hpp"

namespace carom {

/// A change of one or two velocities. Between its events, a particle flies freely or falls.
struct Event {
  enum class Kind : std::uint8_t {
    pair,
    wall,
    obstacle,
    /// By Andersen's thermostat.
    kick,
    /// By a rescaling, or by a change of the conditions.
    imposed
  };

  double time = 0;
  Kind kind = Kind::pair;
  /// Of a pair, the lower id.
  std::int32_t particle = 0;
  /// The other particle's id, the wall's place in Conditions::walls, the obstacle's index, or else -1.
  std::int32_t partner = -1;
  /// Unwrapped, and just after the event. The second entries are the other particle's, or zero.
  std::array<Vec3, 2> position{};
  std::array<Vec3, 2> velocity{};
  bool operator==(const Event&) const = default;
};

}  // namespace carom
