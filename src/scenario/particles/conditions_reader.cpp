#include "scenario/particles/conditions_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.hpp"
#include "particles/start/occupied_spacing.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/box_reader.hpp"
#include "scenario/particles/material_reader.hpp"
#include "scenario/particles/source_reader.hpp"
#include "scenario/particles/start_reader.hpp"

namespace carom {
namespace {

Thermostat::Kind thermostat_kind(const Setting& root) {
  const std::string kind = root.has("thermostat") ? root["thermostat"]["kind"].text() : "none";
  if (kind == "none") return Thermostat::Kind::none;
  if (kind == "langevin") return Thermostat::Kind::langevin;
  return kind == "andersen" ? Thermostat::Kind::andersen : Thermostat::Kind::rescale;
}

/// The thermostat's default temperature is that of the start, which depends on `first`, the first stage's conditions.
/// Its default rate is the thermal speed divided by the spacing of the particles.
void read_thermostat(const Setting& table, const StartRecipe& recipe, const Conditions& first, double drag,
                     Thermostat& thermostat) {
  if (recipe.defaults == Defaults::of_format_1) {
    const Agitation& start = recipe.species.front().agitation;
    const double usual = start.kind == Agitation::Kind::temperature && start.value > 0 ? start.value : 1;
    thermostat = {thermostat.kind, table.real_or("temperature", usual), table.real_or("rate", 1)};
    return;
  }
  if (!table.has("temperature")) {
    require_memory_for(recipe.particle_count(), table);
    const double measured = start_temperature(recipe, first);
    table.resolve("temperature", measured > 0 ? std::clamp(measured, 1e-30, 1e30) : 1);
  }
  thermostat.temperature = table["temperature"].real();
  if (!table.has("rate")) {
    double rate = std::sqrt(thermostat.temperature * recipe.mean_inverse_mass()) / occupied_spacing(recipe, false);
    // Drag cools the balls between two rescalings. At this rate, the mean temperature falls short by half a percent.
    if (thermostat.kind == Thermostat::Kind::rescale) rate = std::max(rate, 200 * drag);
    // A start with impossible masses has no rate, and is refused later with its own message.
    table.resolve("rate", rate > 0 ? std::clamp(rate, smallest_magnitude, largest_magnitude) : 1);
  }
  thermostat.rate = table["rate"].real();
}

void read_walls(const std::vector<Setting>& tables, const StartRecipe& recipe, Conditions& conditions) {
  double largest = 0;
  for (const Particle& particle : recipe.given.particles) largest = std::max(largest, particle.radius);
  for (const SpeciesRecipe& kind : recipe.species) largest = std::max(largest, kind.count > 0 ? kind.radius : 0);

  std::set<int> seen;
  for (const Setting& table : tables) {
    int wall = 0;
    while (wall_name(wall) != table["side"].text()) ++wall;
    if (!seen.insert(wall).second) table["side"].refuse("an earlier [[wall]] has that side. Join the two");
    if (table.real_or("amplitude", 0) != 0 && !table.has("frequency"))
      table.complain("has an amplitude but no frequency; give both");
    if (table.has("frequency") && !table.has("amplitude") && !table.has("temperature")) {
      table.complain("has a frequency but no amplitude; give both");
    }
    conditions.walls[wall] = {
        .temperature = table.real_or("temperature", 0),
        .amplitude = table.real_or("amplitude", 0),
        .frequency = table.real_or("frequency", 0),
        .velocity = table.has("velocity") ? table["velocity"].vector(recipe.given.box.dimensions) : Vec3{},
        .pressure = table.real_or("pressure", 0),
        .absorbs = table.has("absorbs") && table["absorbs"].flag()};
    conditions.materials.walls[wall] = read_material(table);
    if (const auto fault = wall_fault(conditions, wall, recipe.given.box, largest)) table.complain(*fault);
  }
}

}  // namespace

Conditions read_conditions(const Setting& root, const StartRecipe& recipe, const std::optional<Conditions>& first) {
  Conditions conditions{.collisions = read_collisions(root["collisions"]),
                        .materials = {.pairs = read_pair_materials(root, recipe.species),
                                      .obstacles = recipe.given.conditions.materials.obstacles},
                        .drag = root["box"].real_or("drag", 0),
                        .shear_rate = root["box"].real_or("shear_rate", 0),
                        .obstacles = recipe.given.conditions.obstacles,
                        .sources = read_sources(root, recipe)};
  Box box = recipe.given.box;
  box.gravity = read_gravity(root["box"], box);
  if (const auto fault = shear_fault(conditions, box, recipe.given.obstacles.size()))
    root["box"]["shear_rate"].complain(*fault);
  read_walls(root.elements_of("wall"), recipe, conditions);
  conditions.thermostat.kind = thermostat_kind(root);
  if (conditions.thermostat.kind != Thermostat::Kind::none)
    read_thermostat(root["thermostat"], recipe, first.value_or(conditions), conditions.drag, conditions.thermostat);
  return conditions;
}

std::int32_t read_species_index(const Setting& name, const std::vector<SpeciesRecipe>& species) {
  const auto* text = name.value().as<std::string>();
  const std::string wanted = text != nullptr ? *text : to_inline_toml(name.value());
  std::vector<std::string> names;
  for (const SpeciesRecipe& kind : species) {
    if (kind.name == wanted) return static_cast<std::int32_t>(names.size());
    names.push_back(quote(kind.name));
  }
  for (std::size_t index = 0; index < species.size(); ++index) {
    if (wanted == std::to_string(index)) return static_cast<std::int32_t>(index);
  }
  names.resize(std::min<std::size_t>(names.size(), 20));
  name.refuse(fmt::format("there is no such species. Use one of {}", fmt::join(names, ", ")));
}

std::vector<Contact> read_contacts(const Setting& collisions, const std::vector<SpeciesRecipe>& species) {
  std::vector<Contact> contacts;
  std::set<std::pair<std::int32_t, std::int32_t>> seen;
  for (const Setting& entry : collisions.elements_of("contact")) {
    const std::vector<Setting> parts = entry.elements();
    const std::optional<double> distance = parts.size() == 3 ? parts[2].value().number() : std::nullopt;
    if (!distance) entry.refuse(R"(give two species and a distance, as in ["big", "small", 0.9])");
    const Contact contact{read_species_index(parts[0], species), read_species_index(parts[1], species), *distance};
    if (const auto fault = contact_fault(contact)) entry.complain(*fault);
    if (!seen.insert(std::minmax(contact.first, contact.second)).second)
      entry.refuse("an earlier entry has that pair. Keep one of the two");
    contacts.push_back(contact);
  }
  return contacts;
}

}  // namespace carom
