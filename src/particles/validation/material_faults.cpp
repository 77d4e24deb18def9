#include "particles/validation/material_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "collide/contact_table.hpp"
#include "collide/material_table.hpp"
#include "particles/validation/pair_faults.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// `prefix` stands before the names of the coefficients in a message.
void check_coefficients(std::string_view owner, const Material& material, std::string_view prefix = "") {
  const auto check = [&](std::string_view name, const std::optional<double>& value, double lowest, double highest) {
    if (!value || (*value >= lowest && *value <= highest)) return;
    throw InputError(
        fmt::format("{} {}", owner, range_fault(fmt::format("{}{}", prefix, name), *value, lowest, highest).value()));
  };
  check("restitution", material.restitution, 0, 1);
  check("friction", material.friction, 0, largest_magnitude);
  check("tangential_restitution", material.tangential_restitution, -1, 1);
  check("extra_speed", material.extra_speed, 0, largest_magnitude);
  if (const auto fault = material.steps ? steps_fault(*material.steps) : std::nullopt)
    throw InputError(fmt::format("{} {}", owner, *fault));
  if (!material.viscoelastic) return;
  check("viscoelastic restitution", material.viscoelastic->restitution, smallest_magnitude, 1);
  check("viscoelastic speed", material.viscoelastic->speed, smallest_magnitude, largest_magnitude);
}

void check_material(std::string_view owner, const Material& material, bool is_of_pair) {
  check_coefficients(owner, material);
  if (material.restitution && material.viscoelastic)
    throw InputError(fmt::format("{} has a restitution, and is viscoelastic too; keep one of the two", owner));
  if (material.extra_speed && !is_of_pair)
    throw InputError(fmt::format("{} has an extra_speed, which is for pairs; leave it out", owner));
  if (material.steps && !is_of_pair)
    throw InputError(fmt::format("{} has steps, which are for pairs; leave them out", owner));
}

void check_pairs(const std::vector<PairMaterial>& pairs) {
  std::set<std::pair<std::int32_t, std::int32_t>> seen;
  for (const auto& [first, second, material] : pairs) {
    const std::string owner = fmt::format("the material of the species {} and {}", first, second);
    if (const auto fault = contact_fault({first, second})) throw InputError(fmt::format("{} {}", owner, *fault));
    if (!seen.insert(std::minmax(first, second)).second)
      throw InputError(owner + " is given twice; keep one of the two");
    check_material(owner, material, true);
  }
}

void check_obstacles(std::vector<ObstacleMaterial> ranges, std::size_t obstacles) {
  std::ranges::sort(ranges, {}, &ObstacleMaterial::first);
  std::size_t covered = 0;
  for (const auto& [first, count, material] : ranges) {
    const std::string owner = fmt::format("the material of obstacle {}", first);
    if (first < covered) throw InputError(owner + " is given twice; keep one of the two");
    if (count == 0 || first >= obstacles || count > obstacles - first) {
      throw InputError(fmt::format("{} has the count {}, and there are {} obstacles in all; use a range of those",
                                   owner, count, obstacles));
    }
    check_material(owner, material, false);
    covered = first + count;
  }
}

}  // namespace

void validate_materials(const Conditions& conditions, std::size_t obstacles) {
  check_coefficients("collisions", usual_pair_material(conditions.collisions));
  check_coefficients("collisions", usual_surface_material(conditions.collisions), "wall_");
  if (conditions.materials == Materials{}) return;
  check_pairs(conditions.materials.pairs);
  for (int wall = 0; const Material& material : conditions.materials.walls)
    check_material("wall " + wall_name(wall++), material, false);
  check_obstacles(conditions.materials.obstacles, obstacles);
}

}  // namespace carom
