#include "viewer/surroundings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "viewer/mesh_reduction.hpp"
#include "viewer/page.hpp"

namespace carom::viewer {
namespace {

constexpr std::size_t most_obstacles = 20'000;

std::size_t triangles_within(std::span<const ObstacleRow> obstacles, std::size_t limit) {
  std::size_t count = 0;
  for (const ObstacleRow& row : obstacles) count += std::min(row.triangles.size(), limit);
  return count;
}

/// The first obstacles, as many as the page can draw once their meshes are as coarse as they can be.
std::span<const ObstacleRow> obstacles_to_show(std::span<const ObstacleRow> obstacles) {
  std::size_t count = 0;
  std::size_t triangles = 0;
  while (count < std::min(obstacles.size(), most_obstacles) && triangles < 3 * largest_mesh_limit)
    triangles += std::min(obstacles[count++].triangles.size(), smallest_mesh_limit);
  return obstacles.first(count);
}

/// The most triangles that each mesh may keep. Small meshes thus stay whole beside a large one.
std::size_t limit_for_each_mesh(std::span<const ObstacleRow> obstacles) {
  std::size_t limit = largest_mesh_limit;
  while (limit > smallest_mesh_limit && triangles_within(obstacles, limit) > largest_mesh_limit)
    limit = std::max(limit * 9 / 10, smallest_mesh_limit);
  return limit;
}

Json packed_mesh(const IndexedMesh& mesh) {
  std::vector<float> points;
  for (const Vec3& point : mesh.points) {
    for (const double part : point) points.push_back(static_cast<float>(part));
  }
  std::vector<std::uint16_t> corners;
  for (const auto& triangle : mesh.triangles) corners.insert(corners.end(), triangle.begin(), triangle.end());
  return {{"points", packed(points)}, {"corners", packed(corners)}};
}

std::size_t add_meshes(std::span<const ObstacleRow> obstacles, Json& data) {
  const std::size_t limit = limit_for_each_mesh(obstacles);
  Json meshes = Json::object();
  std::size_t given = 0;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < obstacles.size(); ++index) {
    if (obstacles[index].triangles.empty()) continue;
    const IndexedMesh mesh = reduced_mesh(obstacles[index].triangles, limit);
    given += obstacles[index].triangles.size();
    kept += mesh.triangles.size();
    meshes[std::to_string(index)] = packed_mesh(mesh);
  }
  if (kept < given) {
    data["notes"].push_back(
        fmt::format("Reduced: the meshes' {} triangles are merged into {}.", grouped(given), grouped(kept)));
  }
  data["meshes"] = meshes;
  return to_text(meshes).size();
}

}  // namespace

std::size_t add_obstacles(std::span<const ObstacleRow> obstacles, Json& data) {
  const std::span<const ObstacleRow> shown = obstacles_to_show(obstacles);
  if (shown.size() < obstacles.size()) {
    data["notes"].push_back(fmt::format("Reduced: the first {} of the {} obstacles are shown.", grouped(shown.size()),
                                        grouped(obstacles.size())));
  }
  std::vector<float> numbers;
  for (const ObstacleRow& row : shown) {
    for (const double number : {static_cast<double>(row.shape), row.first[0], row.first[1], row.first[2], row.second[0],
                                row.second[1], row.second[2], row.radius, row.inside ? 1.0 : 0.0}) {
      numbers.push_back(static_cast<float>(number));
    }
  }
  data["obstacles"] = packed(numbers);
  return add_meshes(shown, data);
}

Json surroundings_of(const Conditions& conditions) {
  Json roles = Json::array();
  for (const ObstacleRole& role : conditions.obstacles) {
    if (role.first >= most_obstacles) continue;
    roles.push_back({{"first", role.first},
                     {"count", role.count},
                     {"isActive", role.active},
                     {"absorbs", role.absorbs},
                     {"isThermal", role.temperature > 0},
                     {"isSelective", !role.species.empty()}});
  }
  Json walls = Json::array();
  for (std::size_t side = 0; side < conditions.walls.size(); ++side) {
    const Wall& wall = conditions.walls[side];
    Vec3 slide = wall.velocity;
    slide[side / 2] = 0;
    if (wall.absorbs || slide != Vec3{}) walls.push_back({{"side", side}, {"absorbs", wall.absorbs}, {"slide", slide}});
  }
  Json sources = Json::array();
  for (const ParticleSource& source : conditions.sources)
    sources.push_back({{"low", source.from}, {"high", source.to}, {"isRound", source.is_round}});
  return {{"shearRate", conditions.shear_rate}, {"roles", roles}, {"walls", walls}, {"sources", sources}};
}

}  // namespace carom::viewer
