#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

namespace carom {

/// Moves the balls out of the way of the geometry's obstacles, some of which have just become active. Each ball moves
/// by about as little as it can, stays between the `walls`, and keeps its image up to date. Returns how many balls have
/// moved. If there is no room, it returns nothing, and changes nothing.
std::optional<std::size_t> make_room_for_obstacles(std::vector<Particle>& particles, std::span<const Bond> bonds,
                                                   const BoxGeometry& geometry, const Bounds& walls);

}  // namespace carom
