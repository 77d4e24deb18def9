#pragma once

#include <array>
#include <optional>

#include "carom/particles/obstacle.hpp"

namespace carom {

/// How the triangles of a mesh fit together. Corners count as the same if they differ by no more than the rounding of
/// single precision, in which STL files hold them.
struct MeshSeams {
  /// The ends of an edge that an odd number of triangles share. A mesh without one is closed.
  std::optional<std::array<Vec3, 2>> free_edge;
  /// Whether it is closed and in one piece, and all its triangles face the same side.
  bool is_one_shell = false;
};

MeshSeams seams_of(const Mesh& mesh);

}  // namespace carom
