#pragma once

#include <cstdint>
#include <span>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"

namespace carom {

/// The volume within a `cuboid` that some of the geometry's `obstacles` leave open, however they cut each other. It
/// finds the open length exactly on each of many evenly spread lines along x.
double scanned_open_volume(std::span<const std::uint32_t> obstacles, const Bounds& cuboid, const BoxGeometry& geometry);

}  // namespace carom
