#include "scenario/stored/stored_run.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "particles/state/geometry.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/particles/box_reader.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/obstacle_roles_reader.hpp"
#include "scenario/particles/stage_reader.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

std::vector<SpeciesRecipe> species_named(const std::vector<std::string>& names) {
  std::vector<SpeciesRecipe> species;
  species.reserve(names.size());
  for (const std::string& name : names) species.push_back({.name = name});
  return species;
}

}  // namespace

StoredRun::StoredRun(FrameSource& source, const std::string& name) : index_(source.index()) {
  const std::vector<Key> keys = keys_of_model(particle_model);
  Value tree = parse_toml(index_.config, name);
  conform(tree, keys);
  const Setting root(tree, "");
  seed_ = static_cast<std::uint64_t>(root["seed"].integer());
  // Contact distances grow with the radii, and the scenario gives those of the start. Where the number changes, the
  // radii do not, and the start may be empty.
  const auto fullest = std::ranges::max_element(index_.sizes) - index_.sizes.begin();
  const StartFile start = source.read(static_cast<std::size_t>(fullest));
  contacts_ = read_contact_table(root, start.species_labels, start.particles);
  box_ = {start.dimensions.value_or(3), start.size.value_or(Vec3{}), start.boundary.value_or(Box{}.boundary)};

  Value lasting = tree;
  for (const Setting& stage : root.elements_of("stage")) {
    for_stage_changes(
        stage, [&](const std::string& path, const Value& value) { apply_stage_change(lasting, keys, path, value); });
    conform(lasting, keys);
    add_stage(lasting, start.species_labels);
  }
  if (stages_.empty()) add_stage(tree, start.species_labels);
}

void StoredRun::add_stage(Value settings, const std::vector<std::string>& species_names) {
  // Sources and today's defaults of a thermostat are read with the help of the start, which is not at hand. Only a
  // thermostat's kind matters here, and the result has the sources, as it has the roles of all copies of the obstacles.
  settings.remove({"source"});
  const StartRecipe recipe{
      .given = {.box = box_}, .species = species_named(species_names), .defaults = Defaults::of_format_1};
  const Setting root(settings, "");
  Conditions conditions = read_conditions(root, recipe, std::nullopt);
  read_obstacle_roles(root, recipe, conditions);
  if (stages_.size() < index_.conditions.size()) {
    conditions.obstacles = index_.conditions[stages_.size()].obstacles;
    conditions.sources = index_.conditions[stages_.size()].sources;
  }
  stages_.push_back({read_gravity(root["box"], box_), std::move(conditions)});
}

std::size_t StoredRun::stage_of(std::size_t frame) const {
  return std::min(static_cast<std::size_t>(index_.stages[frame]), stages_.size() - 1);
}

bool StoredRun::has_same_box(const Box& box) const {
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.size[axis] != box_.size[axis] || box.boundary[axis] != box_.boundary[axis]) return false;
  }
  return box.dimensions == box_.dimensions;
}

void StoredRun::describe(std::size_t first, std::size_t last, AnalysisContext& context) const {
  const std::size_t end = stage_of(last) + 1;
  context.gravity = stages_[end - 1].gravity;
  context.conditions = stages_[end - 1].conditions;
  context.has_obstacles = !index_.obstacles.empty();
  context.has_bonds = !index_.bonds.empty();
  context.conserved_axes.fill(true);
  Box box = context.subject.box;
  for (std::size_t stage = 0; stage < end; ++stage) {
    const auto& [gravity, conditions] = stages_[stage];
    context.subject.note_travelling_walls(conditions);
    // The stage that led up to the first frame is over.
    if (stage < stage_of(std::min(first + 1, last))) continue;
    box.gravity = gravity;
    context.flow.add_stage(box, gravity, conditions);
    const std::array conserved = conserved_axes(box, conditions, has_scatterers(index_.obstacles, box_));
    for (int axis = 0; axis < 3; ++axis) context.conserved_axes[axis] = context.conserved_axes[axis] && conserved[axis];
  }
}

ContactTable read_contact_table(const Setting& root, const std::vector<std::string>& species_names,
                                const std::vector<Particle>& particles) {
  ParticleSystem system{.contacts = read_contacts(root["collisions"], species_named(species_names))};
  if (!system.contacts.empty()) system.particles = particles;
  return ContactTable(system);
}

}  // namespace carom
