#include "scenario/particles/obstacle_roles_reader.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/material_reader.hpp"

namespace carom {

std::size_t obstacles_in(const Setting& table, int dimensions) {
  if (!table.has("repeat")) return 1;
  const std::array counts = table["repeat"]["count"].counts(dimensions);
  return static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
}

ObstacleRole read_obstacle_role(const Setting& table, const std::vector<SpeciesRecipe>& species) {
  ObstacleRole role{.active = !table.has("active") || table["active"].flag(),
                    .absorbs = table.has("absorbs") && table["absorbs"].flag(),
                    .temperature = table.real_or("temperature", 0)};
  if (role.absorbs && role.temperature > 0)
    table.complain("both absorbs and has a temperature; use absorbs = false, or the temperature 0");
  if (const auto names = table.find("species")) {
    for (const Setting& name : names->is_list() ? names->elements() : std::vector{*names})
      role.species.push_back(read_species_index(name, species));
    if (role.species.empty()) names->refuse("it would act on nothing. Name a species, or use active = false");
    std::ranges::sort(role.species);
    role.species.erase(std::ranges::unique(role.species).begin(), role.species.end());
    if (role.species.size() == species.size()) role.species.clear();
  }
  return role;
}

bool is_role_or_material_key(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{
      "active",      "absorbs",      "temperature", "species",
      "restitution", "viscoelastic", "friction",    "tangential_restitution"};
  return std::ranges::count(names, name) > 0;
}

void read_obstacle_roles(const Setting& root, const StartRecipe& recipe, Conditions& conditions) {
  struct Group {
    std::size_t count;
    bool is_plane;
    ObstacleRole role;
    Material material;
  };
  std::vector<Group> groups;
  for (const Setting& table : root.elements_of("obstacle")) {
    const ObstacleRole role = read_obstacle_role(table, recipe.species);
    // A material has no effect while the obstacle draws new velocities.
    groups.push_back({obstacles_in(table, recipe.given.box.dimensions), table["shape"].text() == "plane", role,
                      role.temperature > 0 ? Material{} : read_material(table)});
  }

  conditions.obstacles.clear();
  conditions.materials.obstacles.clear();
  // Each copy of the box appends its obstacles to the list, except for the planes, which run through all copies.
  std::size_t first = 0;
  for (std::size_t copy = 0; copy < static_cast<std::size_t>(recipe.copy_count()) && !groups.empty(); ++copy) {
    for (const auto& [count, is_plane, role, material] : groups) {
      if (material != Material{}) conditions.materials.obstacles.push_back({first, count, material});
      if (role != ObstacleRole{})
        conditions.obstacles.push_back({first, count, role.active, role.absorbs, role.temperature, role.species});
      first += count;
    }
    if (copy == 0) std::erase_if(groups, [](const Group& group) { return group.is_plane; });
  }
}

}  // namespace carom
