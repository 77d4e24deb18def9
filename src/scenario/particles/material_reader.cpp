#include "scenario/particles/material_reader.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "particles/validation/setting_faults.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/step_reader.hpp"

namespace carom {
namespace {

std::optional<double> real_if_given(const Setting& table, std::string_view key) {
  return table.has(key) ? std::optional(table[key].real()) : std::nullopt;
}

std::optional<Viscoelastic> read_viscoelastic(const Setting& table, std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  return Viscoelastic{table[key]["restitution"].real(), table[key]["speed"].real()};
}

std::optional<Sleep> read_sleep(const Setting& collisions) {
  const auto sleep = collisions.find("sleep");
  if (!sleep || (sleep->value().as<bool>() != nullptr && !sleep->flag())) return std::nullopt;
  return Sleep{real_if_given(*sleep, "speed"), real_if_given(*sleep, "time"), real_if_given(*sleep, "wake_speed")};
}

}  // namespace

Material read_material(const Setting& table) {
  return {.restitution = real_if_given(table, "restitution"),
          .viscoelastic = read_viscoelastic(table, "viscoelastic"),
          .friction = real_if_given(table, "friction"),
          .tangential_restitution = real_if_given(table, "tangential_restitution"),
          .extra_speed = real_if_given(table, "extra_speed")};
}

Collisions read_collisions(const Setting& table) {
  const Material of_pairs = read_material(table);
  return {.restitution = of_pairs.restitution.value_or(1),
          .wall_restitution = table.real_or("wall_restitution", 1),
          .collapse_time = real_if_given(table, "collapse_time"),
          .elastic_speed = real_if_given(table, "elastic_speed"),
          .friction = of_pairs.friction,
          .tangential_restitution = of_pairs.tangential_restitution,
          .viscoelastic = of_pairs.viscoelastic,
          .extra_speed = of_pairs.extra_speed.value_or(0),
          .wall_friction = real_if_given(table, "wall_friction"),
          .wall_tangential_restitution = real_if_given(table, "wall_tangential_restitution"),
          .wall_viscoelastic = read_viscoelastic(table, "wall_viscoelastic"),
          .sleep = read_sleep(table),
          .steps = read_steps(table, table).value_or(std::vector<Step>())};
}

std::vector<PairMaterial> read_pair_materials(const Setting& root, const std::vector<SpeciesRecipe>& species) {
  std::vector<PairMaterial> pairs;
  std::set<std::pair<std::int32_t, std::int32_t>> seen;
  for (const Setting& table : root.elements_of("pair")) {
    const std::vector<Setting> names = table["species"].elements();
    if (names.size() != 2) table["species"].refuse(R"(give two species, as in ["big", "small"] or ["big", "big"])");
    PairMaterial pair{read_species_index(names[0], species), read_species_index(names[1], species),
                      read_material(table)};
    pair.material.steps = read_steps(table, root["collisions"]);
    if (const auto fault = contact_fault({pair.first, pair.second})) table.complain(*fault);
    if (!seen.insert(std::minmax(pair.first, pair.second)).second)
      table["species"].refuse("an earlier [[pair]] has those species. Join the two");
    pairs.push_back(pair);
  }
  return pairs;
}

bool mentions_friction(const Value& value) {
  if (const auto* list = value.as<Value::List>()) return std::ranges::any_of(*list, mentions_friction);
  const auto* table = value.as<Value::Table>();
  return table != nullptr && std::ranges::any_of(*table, [](const Value::Entry& entry) {
           return entry.key.ends_with("friction") || entry.key.ends_with("tangential_restitution") ||
                  mentions_friction(entry.value);
         });
}

}  // namespace carom
