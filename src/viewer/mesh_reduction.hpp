#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "carom/particles/obstacle.hpp"

namespace carom::viewer {

/// Triangles that share their points, so that the page can find the edges at which they meet.
struct IndexedMesh {
  std::vector<Vec3> points;
  std::vector<std::array<std::uint16_t, 3>> triangles;
};

/// The range of `most` in reduced_mesh(). The coarsest grid has 8 points, which can make 56 triangles, and the points
/// of the largest mesh must have indices of 16 bits.
inline constexpr std::size_t smallest_mesh_limit = 56;
inline constexpr std::size_t largest_mesh_limit = 20'000;

/// Returns the same surface with at most `most` triangles. If it has more, the corners in each cell of a grid are
/// merged at their mean (Rossignac and Borrel's vertex clustering), on the finest grid that leaves few enough.
IndexedMesh reduced_mesh(std::span<const Mesh::Triangle> triangles, std::size_t most);

}  // namespace carom::viewer
