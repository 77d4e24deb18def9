#pragma once

#include <cstddef>
#include <optional>

#include "carom/particles/system.hpp"

namespace carom {

/// Moves the balls out of the way of obstacles that have just become active, each by about as little as it can, and
/// keeps their images up to date. The roles of the obstacles are those of the system's conditions, and the box's walls
/// are at `walls`. Returns how many balls have moved. If there is no room, it returns nothing, and changes nothing.
std::optional<std::size_t> make_room_for_obstacles(ParticleSystem& system, const Bounds& walls);

}  // namespace carom
