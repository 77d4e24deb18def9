#include "scenario/particles/obstacle_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "particles/start/recipe.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/setting_faults.hpp"
#include "scenario/particles/material_reader.hpp"

namespace carom {
namespace {

Obstacle read_shape(const Setting& table, int dimensions) {
  struct Shape {
    std::string_view name, first, second;
  };
  constexpr std::array<Shape, 3> shapes{
      {{"ball", "center", "radius"}, {"segment", "from", "to"}, {"plane", "point", "normal"}}};
  const std::string name = table["shape"].text();
  for (const Shape& shape : shapes) {
    for (const std::string_view key : {shape.first, shape.second}) {
      if (shape.name == name && !table.has(key)) {
        table.complain(fmt::format("is a {} without `{}`; give `{}` and `{}`", name, key, shape.first, shape.second));
      }
      if (shape.name != name && table.has(key))
        table[key].refuse(fmt::format("that is for a {}, and this is a {}. Leave it out", shape.name, name));
    }
  }
  if (name == "ball") return FixedBall{table["center"].vector(dimensions), table["radius"].real()};
  if (name == "segment") return Segment{table["from"].vector(dimensions), table["to"].vector(dimensions)};
  return Plane{table["point"].vector(dimensions), table["normal"].vector(dimensions)};
}

/// Each copy of the box appends its obstacles to the list, except for the planes, which run through all copies.
void add_materials_of_copies(const std::vector<Obstacle>& obstacles, double copies,
                             std::vector<ObstacleMaterial>& materials) {
  const auto is_copied = [](const Obstacle& obstacle) { return !std::holds_alternative<Plane>(obstacle); };
  std::vector<ObstacleMaterial> in_copy;
  for (const auto& [first, count, material] : materials) {
    const auto before = static_cast<std::size_t>(std::ranges::count_if(std::span(obstacles).first(first), is_copied));
    if (is_copied(obstacles[first])) in_copy.push_back({before, count, material});
  }
  if (in_copy.empty()) return;
  const auto each = static_cast<std::size_t>(std::ranges::count_if(obstacles, is_copied));
  for (std::size_t copy = 1; copy < static_cast<std::size_t>(copies); ++copy) {
    for (const auto& [first, count, material] : in_copy)
      materials.push_back({obstacles.size() + (copy - 1) * each + first, count, material});
  }
}

}  // namespace

void read_obstacles(const Setting& root, double copies, ParticleSystem& system) {
  const Box& box = system.box;
  std::vector<Obstacle>& obstacles = system.obstacles;
  std::vector<ObstacleMaterial>& materials = system.conditions.materials.obstacles;
  for (const Setting& table : root.elements_of("obstacle")) {
    const Obstacle first = read_shape(table, box.dimensions);
    const auto repeat = table.find("repeat");
    const auto counts = repeat ? (*repeat)["count"].counts(box.dimensions) : std::array<std::int64_t, 3>{1, 1, 1};
    const Vec3 step = repeat ? (*repeat)["step"].vector(box.dimensions) : Vec3{};
    const bool staggers = repeat && (*repeat)["stagger"].flag();

    const double more =
        static_cast<double>(counts[0]) * static_cast<double>(counts[1]) * static_cast<double>(counts[2]);
    if (const double total = (static_cast<double>(obstacles.size()) + more) * copies; total > max_obstacles) {
      table.complain(fmt::format("brings the obstacles to {:.0f}; use at most {}", total, max_obstacles));
    }
    if (const Material material = read_material(table); material != Material{})
      materials.push_back({obstacles.size(), static_cast<std::size_t>(more), material});
    for (std::int64_t copy = 0; copy < counts[0] * counts[1] * counts[2]; ++copy) {
      const std::array place = indices_of_copy(copy, counts);
      const Vec3 steps{static_cast<double>(place[0]) + (staggers && (place[1] + place[2]) % 2 == 1 ? 0.5 : 0),
                       static_cast<double>(place[1]), static_cast<double>(place[2])};
      obstacles.push_back(moved_by(first, per_axis_product(steps, step)));
      if (const auto fault = obstacle_fault(obstacles.back(), box)) table.complain(*fault);
    }
  }
  add_materials_of_copies(obstacles, copies, materials);
}

}  // namespace carom
