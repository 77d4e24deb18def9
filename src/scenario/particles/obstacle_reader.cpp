#include "scenario/particles/obstacle_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "particles/start/recipe.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/setting_faults.hpp"
#include "scenario/particles/material_reader.hpp"
#include "scenario/particles/obstacle_keys.hpp"
#include "scenario/particles/obstacle_roles_reader.hpp"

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

/// A name stands for an index in paths, so it must not read as anything else there.
void check_name(const Setting& name) {
  const std::string& text = name.text();
  const bool is_key = std::ranges::count(obstacle_keys(), "obstacle." + text, &Key::path) > 0;
  if (is_key || is_role_or_material_key(text) || text.find_first_of(".\"'") != std::string::npos ||
      text.find_first_not_of("0123456789") == std::string::npos)
    name.refuse("use a word without dots or quotes that is neither a number nor a key of an obstacle");
}

}  // namespace

void read_obstacles(const Setting& root, double copies, ParticleSystem& system) {
  const Box& box = system.box;
  std::vector<Obstacle>& obstacles = system.obstacles;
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
    if (const auto name = table.find("name")) check_name(*name);
    if (table.real_or("temperature", 0) > 0 && read_material(table) != Material{})
      table.complain(
          "has a temperature and a material; a thermal obstacle draws new velocities, so keep one of the two");
    for (std::int64_t copy = 0; copy < counts[0] * counts[1] * counts[2]; ++copy) {
      const std::array place = indices_of_copy(copy, counts);
      const Vec3 steps{static_cast<double>(place[0]) + (staggers && (place[1] + place[2]) % 2 == 1 ? 0.5 : 0),
                       static_cast<double>(place[1]), static_cast<double>(place[2])};
      obstacles.push_back(moved_by(first, per_axis_product(steps, step)));
      if (const auto fault = obstacle_fault(obstacles.back(), box)) table.complain(*fault);
    }
  }
}

}  // namespace carom
