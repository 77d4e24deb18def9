#pragma once

#include <array>
#include <cmath>

#include "carom/particles/obstacle.hpp"
#include "core/vector_math.hpp"

namespace carom::test {

/// The surface of a cube from -1 to 1, with each face cut into `cuts` x `cuts` squares of two triangles. Every corner
/// is then passed through `map`. The triangles face outwards.
template <class Map>
Mesh mapped_cube(int cuts, Mesh::Side side, const Map& map) {
  Mesh mesh{.side = side};
  for (int face = 0; face < 6; ++face) {
    const double sign = face % 2 == 0 ? -1 : 1;
    const auto corner = [&](int row, int column) {
      Vec3 point{};
      point[face / 2] = sign;
      point[(face / 2 + 1) % 3] = sign * (2 * row - cuts) / cuts;
      point[(face / 2 + 2) % 3] = static_cast<double>(2 * column - cuts) / cuts;
      return map(point);
    };
    for (int row = 0; row < cuts; ++row) {
      for (int column = 0; column < cuts; ++column) {
        mesh.triangles.push_back({corner(row, column), corner(row + 1, column), corner(row + 1, column + 1)});
        mesh.triangles.push_back({corner(row, column), corner(row + 1, column + 1), corner(row, column + 1)});
      }
    }
  }
  return mesh;
}

inline Mesh cube_mesh(const Vec3& centre, double half, Mesh::Side side, int cuts = 1) {
  return mapped_cube(cuts, side, [&](const Vec3& point) { return centre + point * half; });
}

inline Mesh sphere_mesh(const Vec3& centre, double radius, Mesh::Side side, int cuts) {
  return mapped_cube(cuts, side,
                     [&](const Vec3& point) { return centre + point * (radius / std::sqrt(squared_norm(point))); });
}

}  // namespace carom::test
