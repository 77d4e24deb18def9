#include "viewer/mesh_reduction.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom::viewer {
namespace {

IndexedMesh with_shared_points(std::span<const Mesh::Triangle> triangles) {
  IndexedMesh mesh;
  std::map<Vec3, std::uint16_t> indices;
  for (const Mesh::Triangle& triangle : triangles) {
    std::ranges::transform(triangle, mesh.triangles.emplace_back().begin(), [&](const Vec3& corner) {
      const auto [entry, is_new] = indices.emplace(corner, static_cast<std::uint16_t>(mesh.points.size()));
      if (is_new) mesh.points.push_back(corner);
      return entry->second;
    });
  }
  return mesh;
}

/// Divides the cuboid around a mesh into `count` parts along each axis, so that a long, thin pipe keeps its section.
struct ClusterGrid {
  Bounds around;
  std::size_t count = 0;

  [[nodiscard]] std::size_t cell_of(const Vec3& point) const {
    const auto parts = static_cast<double>(count);
    std::size_t cell = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // Along an axis on which the mesh is flat, this is not a number.
      const double place = (point[axis] - around.low[axis]) / (around.high[axis] - around.low[axis]) * parts;
      cell = cell * count + (place > 0 ? static_cast<std::size_t>(std::min(place, parts - 1)) : 0);
    }
    return cell;
  }
};

using CellTriple = std::array<std::size_t, 3>;

/// The cells of each triangle whose corners lie in three different ones, without repeats.
std::vector<CellTriple> spanning_triangles(std::span<const Mesh::Triangle> triangles, const ClusterGrid& grid) {
  std::vector<CellTriple> triples;
  for (const auto& [first, second, third] : triangles) {
    CellTriple cells{grid.cell_of(first), grid.cell_of(second), grid.cell_of(third)};
    if (cells[0] == cells[1] || cells[1] == cells[2] || cells[0] == cells[2]) continue;
    std::ranges::sort(cells);
    triples.push_back(cells);
  }
  std::ranges::sort(triples);
  triples.erase(std::ranges::unique(triples).begin(), triples.end());
  return triples;
}

std::vector<Mesh::Triangle> clustered(std::span<const Mesh::Triangle> triangles, std::size_t most) {
  // A flat sheet keeps about 2 count^2 triangles, and any other surface more.
  ClusterGrid grid{.around = {triangles[0][0], triangles[0][0]},
                   .count = static_cast<std::size_t>(std::sqrt(static_cast<double>(most) / 2))};
  for (const Mesh::Triangle& triangle : triangles) {
    for (const Vec3& corner : triangle) grid.around = enclosing(grid.around, corner);
  }
  std::vector<CellTriple> triples = spanning_triangles(triangles, grid);
  while (triples.size() > most) {
    const double shrinking = 0.97 * std::sqrt(static_cast<double>(most) / static_cast<double>(triples.size()));
    grid.count = std::max<std::size_t>(static_cast<std::size_t>(shrinking * static_cast<double>(grid.count)), 2);
    triples = spanning_triangles(triangles, grid);
  }

  std::vector<Vec3> sums(grid.count * grid.count * grid.count);
  std::vector<double> counts(sums.size());
  for (const Mesh::Triangle& triangle : triangles) {
    for (const Vec3& corner : triangle) {
      const std::size_t cell = grid.cell_of(corner);
      sums[cell] = sums[cell] + corner;
      ++counts[cell];
    }
  }
  std::vector<Mesh::Triangle> kept(triples.size());
  for (std::size_t index = 0; index < kept.size(); ++index) {
    std::ranges::transform(triples[index], kept[index].begin(),
                           [&](std::size_t cell) { return sums[cell] * (1 / counts[cell]); });
  }
  return kept;
}

}  // namespace

IndexedMesh reduced_mesh(std::span<const Mesh::Triangle> triangles, std::size_t most) {
  most = std::clamp(most, smallest_mesh_limit, largest_mesh_limit);
  return triangles.size() <= most ? with_shared_points(triangles) : with_shared_points(clustered(triangles, most));
}

}  // namespace carom::viewer
