#include "collide/mesh_seams.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace carom {
namespace {

const Vec3& corner_at(const Mesh& mesh, std::size_t corner) { return mesh.triangles[corner / 3][corner % 3]; }

/// Gives each corner of each triangle a number, which is the same for corners in one place. The corners are split
/// into groups by x, each group then by y, and each of those by z.
std::vector<std::uint32_t> number_vertices(const Mesh& mesh) {
  struct Corner {
    std::uint32_t group;
    std::uint32_t index;
    double coordinate;
  };
  std::vector<Corner> corners(3 * mesh.triangles.size());
  double largest = 0;
  for (std::uint32_t index = 0; index < corners.size(); ++index) {
    corners[index].index = index;
    for (const double coordinate : corner_at(mesh, index)) largest = std::max(largest, std::abs(coordinate));
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (Corner& corner : corners) corner.coordinate = corner_at(mesh, corner.index)[axis];
    std::ranges::sort(corners, {}, [](const Corner& own) { return std::pair(own.group, own.coordinate); });
    Corner last = corners.front();
    for (std::uint32_t group = 0; Corner & corner : corners) {
      if (corner.group != last.group || corner.coordinate - last.coordinate > 2e-7 * largest) ++group;
      last = corner;
      corner.group = group;
    }
  }
  std::vector<std::uint32_t> vertices(corners.size());
  for (const Corner& corner : corners) vertices[corner.index] = corner.group;
  return vertices;
}

std::uint32_t next_corner(std::uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

bool is_connected(const std::vector<std::uint32_t>& vertices) {
  std::vector<std::uint32_t> parents(std::ranges::max(vertices) + 1);
  std::iota(parents.begin(), parents.end(), 0U);
  const auto root_of = [&](std::uint32_t vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  std::size_t pieces = parents.size();
  for (std::uint32_t corner = 0; corner < vertices.size(); ++corner) {
    const std::uint32_t first = root_of(vertices[corner]);
    const std::uint32_t second = root_of(vertices[next_corner(corner)]);
    if (first != second) --pieces;
    parents[first] = second;
  }
  return pieces == 1;
}

}  // namespace

MeshSeams seams_of(const Mesh& mesh) {
  if (mesh.triangles.empty()) return {};
  const std::vector<std::uint32_t> vertices = number_vertices(mesh);
  // Each edge is filed under its two vertices, with the corner at which it begins.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> edges;
  for (std::uint32_t corner = 0; corner < vertices.size(); ++corner) {
    const auto [low, high] = std::minmax(vertices[corner], vertices[next_corner(corner)]);
    if (low != high) edges.emplace_back(std::uint64_t{low} << 32U | high, corner);
  }
  std::ranges::sort(edges);
  bool is_oriented = true;
  for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
    int balance = 0;
    for (; end < edges.size() && edges[end].first == edges[first].first; ++end)
      balance += vertices[edges[end].second] < vertices[next_corner(edges[end].second)] ? 1 : -1;
    const std::uint32_t corner = edges[first].second;
    if (balance % 2 != 0) return {std::array{corner_at(mesh, corner), corner_at(mesh, next_corner(corner))}};
    is_oriented = is_oriented && balance == 0;
  }
  return {std::nullopt, is_oriented && is_connected(vertices)};
}

}  // namespace carom
