#include "scenario/particles/obstacle_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "collide/shapes.hpp"
#include "particles/start/recipe.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/material_reader.hpp"
#include "scenario/particles/obstacle_keys.hpp"
#include "scenario/particles/obstacle_mesh.hpp"
#include "scenario/particles/obstacle_roles_reader.hpp"

namespace carom {
namespace {

/// Refuses a table that lacks a key of its shape, or has one of another shape.
void check_shape_keys(const Setting& table) {
  struct Shape {
    std::string_view name;
    std::vector<std::string_view> needed, optional;
    [[nodiscard]] bool takes(std::string_view key) const {
      return std::ranges::count(needed, key) + std::ranges::count(optional, key) > 0;
    }
  };
  static const std::array<Shape, 5> shapes{{{"ball", {"center", "radius"}, {"inside"}},
                                            {"segment", {"from", "to"}, {}},
                                            {"plane", {"point", "normal"}, {}},
                                            {"cylinder", {"from", "to", "radius"}, {"inside"}},
                                            {"mesh", {"file"}, {"scale", "offset", "inside"}}}};
  const Shape& own = *std::ranges::find(shapes, table["shape"].text(), &Shape::name);
  for (const std::string_view key : own.needed) {
    if (!table.has(key))
      table.complain(fmt::format("is a {} without `{}`; give `{}`", own.name, key, fmt::join(own.needed, "` and `")));
  }
  for (const auto& [key, value] : *table.value().as<Value::Table>()) {
    for (const Shape& other : shapes) {
      if (other.takes(key) && !own.takes(key))
        table[key].refuse(fmt::format("that is for a {}, and this is a {}. Leave it out", other.name, own.name));
    }
  }
}

Obstacle read_shape(const Setting& table, Start& start) {
  check_shape_keys(table);
  const int dimensions = start.recipe.given.box.dimensions;
  const std::string name = table["shape"].text();
  const bool inside = table.has("inside") && table["inside"].flag();
  if (name == "ball") return FixedBall{table["center"].vector(dimensions), table["radius"].real(), inside};
  if (name == "segment") return Segment{table["from"].vector(dimensions), table["to"].vector(dimensions)};
  if (name == "plane") return Plane{table["point"].vector(dimensions), table["normal"].vector(dimensions)};
  if (dimensions == 2)
    table.complain(fmt::format("is a {} in two dimensions; use balls and segments there, or a box of three", name));
  if (name == "mesh") return read_mesh(table, start);
  return Cylinder{table["from"].vector(3), table["to"].vector(3), table["radius"].real(), inside};
}

/// A name stands for an index in paths, so it must not read as anything else there.
void check_name(const Setting& name) {
  const std::string& text = name.text();
  const bool is_key = std::ranges::count(obstacle_keys(), "obstacle." + text, &Key::path) > 0;
  if (is_key || is_role_or_material_key(text) || text.find_first_of(".\"'") != std::string::npos ||
      text.find_first_not_of("0123456789") == std::string::npos)
    name.refuse("use a word without dots or quotes that is neither a number nor a key of an obstacle");
}

/// Appends an obstacle, or the array of it that the table asks for. `triangles` counts those of all meshes so far.
void add_repeated(const Setting& table, const Obstacle& first, double& triangles, StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  std::vector<Obstacle>& obstacles = recipe.given.obstacles;
  const auto repeat = table.find("repeat");
  const auto counts = repeat ? (*repeat)["count"].counts(dimensions) : std::array<std::int64_t, 3>{1, 1, 1};
  const Vec3 step = repeat ? (*repeat)["step"].vector(dimensions) : Vec3{};
  const bool staggers = repeat && (*repeat)["stagger"].flag();

  const double more = static_cast<double>(counts[0]) * static_cast<double>(counts[1]) * static_cast<double>(counts[2]);
  if (const double total = (static_cast<double>(obstacles.size()) + more) * recipe.copy_count(); total > max_obstacles)
    table.complain(fmt::format("brings the obstacles to {:.0f}; use at most {}", total, max_obstacles));
  triangles += static_cast<double>(triangle_count({&first, 1})) * more * recipe.copy_count();
  if (triangles > max_triangles)
    table.complain(fmt::format("brings the triangles to {:.0f}; use at most {}", triangles, max_triangles));
  if (is_container(first) && more * recipe.copy_count() > 1)
    table.complain("is a container with copies, and no ball can be in two; leave out `repeat` and start.replicate");
  for (std::int64_t copy = 0; copy < counts[0] * counts[1] * counts[2]; ++copy) {
    const std::array place = indices_of_copy(copy, counts);
    const Vec3 steps{static_cast<double>(place[0]) + (staggers && (place[1] + place[2]) % 2 == 1 ? 0.5 : 0),
                     static_cast<double>(place[1]), static_cast<double>(place[2])};
    obstacles.push_back(moved_by(first, per_axis_product(steps, step)));
  }
}

/// STL files have no unit, and their meshes are often drawn around the origin.
void note_misplaced_mesh(const Setting& table, const Obstacle& mesh, Start& start) {
  const Box& box = start.recipe.given.box;
  const Bounds bounds = bounds_of(mesh);
  const double longest = longest_side(bounds.size(), 3) / longest_side(box.size, 3);
  bool is_mostly_outside = false;
  for (int axis = 0; axis < 3; ++axis) {
    const double inside = std::min(bounds.high[axis], box.size[axis]) - std::max(bounds.low[axis], 0.0);
    is_mostly_outside = is_mostly_outside || (is_walled(box, axis) && inside < 0.55 * bounds.size()[axis]);
  }
  if (!is_mostly_outside && longest > 2e-3) return;
  start.notes.push_back(fmt::format("{}: the mesh reaches from {} to {}, {}; `scale` and `offset` can fit it in",
                                    table.place(), format_vector(bounds.low, 3), format_vector(bounds.high, 3),
                                    is_mostly_outside ? "so much of it is outside the box" : "a speck in this box"));
}

}  // namespace

void read_obstacles(const Setting& root, Start& start) {
  StartRecipe& recipe = start.recipe;
  double triangles = 0;
  for (const Setting& table : root.elements_of("obstacle")) {
    if (const auto name = table.find("name")) check_name(*name);
    if (table.real_or("temperature", 0) > 0 && read_material(table) != Material{})
      table.complain("has a temperature and a material; a thermal obstacle draws new velocities, so keep one of them");
    const std::size_t first = recipe.given.obstacles.size();
    add_repeated(table, read_shape(table, start), triangles, recipe);
    if (table["shape"].text() == "mesh") choose_mesh_side(root, table, first, recipe);
  }
  read_obstacle_roles(root, recipe, recipe.given.conditions);
}

void check_obstacles_in_box(const Setting& root, Start& start) {
  const ParticleSystem& given = start.recipe.given;
  auto obstacle = given.obstacles.begin();
  for (const Setting& table : root.elements_of("obstacle")) {
    if (std::holds_alternative<Mesh>(*obstacle)) note_misplaced_mesh(table, *obstacle, start);
    for (std::size_t left = obstacles_in(table, given.box.dimensions); left > 0; --left) {
      if (const auto fault = obstacle_fault(*obstacle++, given.box)) table.complain(*fault);
    }
  }
}

}  // namespace carom
