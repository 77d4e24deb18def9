#pragma once

#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "core/archive.hpp"

// What the engine does with obstacles as plain shapes, whatever their kind.
namespace carom {

Obstacle moved_by(Obstacle obstacle, const Vec3& offset);

/// Whether an obstacle can change the momentum along a periodic axis, as a smooth plane or pipe cannot.
bool has_scatterers(std::span<const Obstacle> obstacles, const Box& box);

/// Saves or loads the section of a checkpoint that holds the obstacles.
void transfer_obstacles(Archive& archive, std::vector<Obstacle>& obstacles);

}  // namespace carom
