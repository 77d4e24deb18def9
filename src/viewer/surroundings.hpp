#pragma once

#include <cstddef>
#include <span>

#include "carom/particles/conditions.hpp"
#include "results/particles/obstacle_rows.hpp"
#include "run/report.hpp"

// Packs what a page draws around the balls. page/types.d.ts describes the JSON.
namespace carom::viewer {

/// Adds the obstacles' shapes to the page's `data`, and notes if they are reduced. Returns about how many bytes the
/// meshes take.
std::size_t add_obstacles(std::span<const ObstacleRow> obstacles, Json& data);

/// The shear rate, the obstacles' roles, the walls that absorb or slide, and the sources.
Json surroundings_of(const Conditions& conditions);

}  // namespace carom::viewer
