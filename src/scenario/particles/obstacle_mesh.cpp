#include "scenario/particles/obstacle_mesh.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "collide/mesh_seams.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/open_volume.hpp"
#include "collide/shapes.hpp"
#include "core/hash.hpp"
#include "formats/stl/stl_reader.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/obstacle_roles_reader.hpp"
#include "scenario/particles/placed_species.hpp"

namespace carom {
namespace {

/// Tells whether the balls that a scenario puts somewhere lie inside some closed meshes.
class MeshCensus {
 public:
  MeshCensus(std::span<const Obstacle> solids, const Box& box) : geometry_(geometry_of(box)) {
    geometry_.obstacles = std::make_shared<ObstacleField>(solids, geometry_);
  }

  void count(const Vec3& point) { (is_open(point, geometry_) ? has_outside : has_inside) = true; }

  /// A region may stick out of a round vessel, or hold a small solid. It goes by the greater part of a grid of points.
  void count(const Region& region) {
    Cuboid outline{{}, geometry_.size};
    if (const auto* cuboid = std::get_if<Cuboid>(&region)) outline = *cuboid;
    if (const auto* ball = std::get_if<Ball>(&region)) {
      const Vec3 corner = Vec3{1, 1, 1} * (0.7 * ball->radius);
      outline = {ball->centre - corner, ball->centre + corner};
    }
    constexpr std::int64_t side = 8;
    int inside = 0;
    for (std::int64_t point = 0; point < side * side * side; ++point) {
      const std::array indices = indices_of_copy(point, {side, side, side});
      Vec3 shares{};
      for (int axis = 0; axis < 3; ++axis) shares[axis] = (static_cast<double>(indices[axis]) + 0.5) / side;
      inside += is_open(outline.from + per_axis_product(shares, outline.to - outline.from), geometry_) ? 0 : 1;
    }
    // Balls that may be anywhere in the box go around a solid, unless that leaves next to no room.
    const double least = std::holds_alternative<std::monostate>(region) ? 0.97 : 0.5;
    (inside > least * side * side * side ? has_inside : has_outside) = true;
  }

  bool has_inside = false;
  bool has_outside = false;

 private:
  BoxGeometry geometry_;
};

Mesh::Side side_of_balls(const Setting& root, const ObstacleRole& role, std::span<const Obstacle> solids,
                         const StartRecipe& recipe) {
  // The box may not have its size yet. Its proportions alone tell nothing about the mesh, and are left out.
  Box box = recipe.given.box;
  const bool awaits_size = box.size == Vec3{};
  const bool is_sized = !awaits_size || (root["box"].has("size") && !root["box"].has("packing_fraction"));
  if (awaits_size && is_sized) box.size = root["box"]["size"].vector(3);
  const auto is_misfit = [&](const Obstacle& solid) { return place_fault(bounds_of(solid), box).has_value(); };
  if (!is_sized || std::ranges::any_of(solids, is_misfit)) {
    box.size = {largest_magnitude, largest_magnitude, largest_magnitude};
    box.boundary.fill(Boundary::walls);
  }

  MeshCensus census(solids, box);
  const auto counts = [&](std::int32_t species) {
    return role.species.empty() || std::ranges::count(role.species, species) > 0;
  };
  for (const Particle& particle : recipe.given.particles) {
    if (counts(particle.species) && !vector_fault(particle.position, 3)) census.count(particle.position);
  }
  for (std::int32_t species = 0; const SpeciesRecipe& kind : recipe.species) {
    if (counts(species++) && kind.count > 0) census.count(kind.region);
  }
  for (const Setting& source : root.elements_of("source")) {
    if (source.has("region") &&
        (!source.has("species") || counts(read_species_index(source["species"], recipe.species))))
      census.count(read_region(source["region"], 3));
  }
  if (!census.has_inside) return Mesh::Side::outside;
  return census.has_outside || solids.size() > 1 || recipe.copy_count() > 1 ? Mesh::Side::both : Mesh::Side::inside;
}

}  // namespace

Mesh read_mesh(const Setting& table, Start& start) {
  const bool inside = table.has("inside") && table["inside"].flag();
  Mesh mesh{read_stl(table["file"].text(), max_triangles), inside ? Mesh::Side::inside : Mesh::Side::both};
  const double scale = table.real_or("scale", 1);
  const Vec3 offset = table.has("offset") ? table["offset"].vector(3) : Vec3{};
  Hasher hasher;
  hasher.add(start.input_hash);
  for (Mesh::Triangle& triangle : mesh.triangles) {
    for (Vec3& corner : triangle) {
      for (const double coordinate : corner) hasher.add(coordinate);
      corner = corner * scale + offset;
    }
  }
  start.input_hash = hasher.value();
  if (const auto fault = triangles_fault(mesh)) table.complain(*fault);
  return mesh;
}

void choose_mesh_side(const Setting& root, const Setting& table, std::size_t first, StartRecipe& recipe) {
  const std::span meshes = std::span(recipe.given.obstacles).subspan(first);
  if (is_container(meshes.front()) || seams_of(std::get<Mesh>(meshes.front())).free_edge) return;
  const auto set_side = [&](Mesh::Side side) {
    for (Obstacle& mesh : meshes) std::get<Mesh>(mesh).side = side;
  };
  set_side(Mesh::Side::outside);
  // A mesh that comes later is a solid, whatever is in its way at the start.
  if (const ObstacleRole role = read_obstacle_role(table, recipe.species); role.active && !table.has("inside"))
    set_side(side_of_balls(root, role, meshes, recipe));
}

}  // namespace carom
