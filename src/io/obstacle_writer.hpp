#pragma once

#include <span>

#include "carom/particles/obstacle.hpp"
#include "io/hdf5.hpp"

namespace carom {

/// The group `obstacles`, if there are any. Each has a shape, two vectors and a radius, so that one table holds all.
void create_obstacles(const hdf5::Handle& parameters, std::span<const Obstacle> obstacles);

}  // namespace carom
