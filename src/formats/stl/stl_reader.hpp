#pragma once

#include <filesystem>
#include <vector>

#include "carom/particles/obstacle.hpp"

namespace carom {

/// Reads the triangles of all solids in an STL file, text or binary, and ignores their normals. Throws InputError if
/// the file is broken, or has no triangles, or more than `most`.
std::vector<Mesh::Triangle> read_stl(const std::filesystem::path& path, std::size_t most);

}  // namespace carom
