#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"
#include "core/random.hpp"

namespace carom {

/// Draws a place in a source's region, uniformly from those where a ball lies wholly inside it and between the `walls`.
/// Along an axis where the region is thinner than the ball, the centre lies in its middle. Returns nothing if the draw
/// has missed, or has hit an obstacle.
std::optional<Vec3> draw_place(const ParticleSource& source, double radius, std::int32_t species, const Bounds& walls,
                               const BoxGeometry& geometry, RandomStream& random);

/// Says what is wrong with a source's numbers, in words that follow its name in a message.
std::optional<std::string> source_fault(const ParticleSource& source, const Box& box);

/// The same for a source whose region has no room for its largest ball, even when it is empty.
std::optional<std::string> source_room_fault(const ParticleSource& source, const Bounds& walls,
                                             const BoxGeometry& geometry);

}  // namespace carom
