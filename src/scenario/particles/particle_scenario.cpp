#include "scenario/particles/particle_scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "carom/core/error.hpp"
#include "collide/material_table.hpp"
#include "particles/start/velocities.hpp"
#include "particles/state/geometry.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/particles/analysis_reader.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/source_reader.hpp"
#include "scenario/particles/species_reader.hpp"
#include "scenario/resumption.hpp"

namespace carom {
namespace {

/// Whether many balls come with velocities that are closer to rest than to the shear flow.
bool lacks_flow(const StartRecipe& recipe) {
  const ParticleSystem& given = recipe.given;
  if (given.conditions.shear_rate == 0 || given.particles.size() < 64) return false;
  double gain = 0;
  for (const Particle& particle : given.particles) {
    if (recipe.species[particle.species].draws_velocities()) continue;
    const Vec3 flow = flow_at(particle.position, given.box, given.conditions.shear_rate);
    gain += particle.mass * dot(flow, flow - particle.velocity * 2);
  }
  return gain > 0;
}

void add_notes(ParticleScenario& scenario) {
  const auto has_both_guards = [](const Stage& stage) {
    return stage.conditions.collisions.collapse_time && stage.conditions.collisions.elastic_speed;
  };
  std::vector<std::string>& notes = scenario.start.notes;
  if (std::ranges::any_of(scenario.stages, has_both_guards))
    notes.emplace_back("collisions.collapse_time replaces collisions.elastic_speed; leave it out to guard by speed");
  if (lacks_flow(scenario.start.recipe)) {
    notes.emplace_back(
        "the given velocities are kept, and do not follow the shear flow, so they are a motion about it that turns "
        "into heat; "
        "set start.temperature to draw new ones, or begin the shear in a stage of its own, which adds the flow");
  }
  if (scenario.start.recipe.defaults == Defaults::of_format_1) {
    notes.emplace_back(
        "an earlier Carom began this run, so it keeps that one's defaults, some of which gave wrong results; see "
        "CHANGELOG.md, and run it afresh for today's");
  }
}

/// Reads what happens after the start. That resolves the last defaults.
void read_protocol(const Setting& root, Keys keys, ParticleScenario& scenario) {
  StartRecipe& recipe = scenario.start.recipe;
  scenario.has_stages = !root.has("t_end");
  scenario.stages = read_stages(root, keys, recipe);
  supply_sources(root, recipe, scenario.stages);
  recipe.given.box.gravity = scenario.stages.front().gravity;
  recipe.given.conditions = scenario.stages.front().conditions;
  scenario.analyses = read_analyses(root, keys, recipe, scenario.stages);
}

Value tree_with_seed(const ParticleScenario& scenario) {
  Value tree = *scenario.tree;
  tree.find("seed")->data = static_cast<std::int64_t>(scenario.start.recipe.given.seed);
  return tree;
}

}  // namespace

bool ParticleScenario::has_spin() const {
  return start.recipe.starts_spinning() || std::ranges::any_of(stages, is_rough, &Stage::conditions);
}

bool ParticleScenario::has_sleep() const {
  return std::ranges::any_of(stages, [](const Stage& stage) { return stage.conditions.collisions.sleep.has_value(); });
}

std::string ParticleScenario::resolved() const { return to_toml(tree_with_seed(*this)); }

std::uint64_t ParticleScenario::fingerprint() const { return fingerprint_of(tree_with_seed(*this)) ^ start.input_hash; }

void refuse_identical_copies(const ParticleScenario& scenario, const Setting& copies) {
  const StartRecipe& recipe = scenario.start.recipe;
  const auto is_given = [](const SpeciesRecipe& kind) { return kind.agitation.kind == Agitation::Kind::given; };
  if (recipe.defaults == Defaults::of_format_1 || std::ranges::none_of(recipe.species, is_given) ||
      std::ranges::any_of(recipe.species, &SpeciesRecipe::draws_velocities) ||
      std::ranges::any_of(scenario.stages, has_bath, &Stage::conditions) ||
      std::ranges::any_of(scenario.stages, [](const Stage& stage) { return !stage.conditions.sources.empty(); }))
    return;
  copies.refuse(
      fmt::format("the velocities come with the positions, so all would move alike. Set start.temperature = {:.6g}, "
                  "which is theirs, "
                  "to give each its own",
                  temperature_of(recipe.given)));
}

ParticleScenario read_particle_scenario(Value tree, const std::filesystem::path& folder, Defaults defaults,
                                        StartFile* arrays, Keys keys) {
  conform(tree, keys);
  const Setting root(tree, "");
  if (!root.has("t_end") && root.elements_of("stage").empty()) {
    throw InputError(
        fmt::format("{}: t_end is missing; give a number from 0 up, or [[stage]] tables", tree.origin.place()));
  }

  ParticleScenario scenario{read_start(root, folder, defaults, arrays)};
  StartRecipe& recipe = scenario.start.recipe;
  recipe.given.inertia = read_inertia(root, recipe.given.box.dimensions);
  recipe.given.contacts = read_contacts(root["collisions"], recipe.species);
  // The sizes of its molecules are the first thing that anyone asks of a system with bonds.
  if (!recipe.bonds.empty()) root.resolve("analysis", Value::Table{}).resolve("chains", Value::Table{});
  read_protocol(root, keys, scenario);
  if (recipe.copy_count() > 1) refuse_identical_copies(scenario, root["start"]["replicate"]);
  add_notes(scenario);
  scenario.tree = std::make_shared<const Value>(std::move(tree));
  return scenario;
}

void reread_with_same_start(Value tree, ParticleScenario& scenario) {
  const std::vector<Key> keys = keys_of_model(particle_model);
  conform(tree, keys);
  read_protocol({tree, ""}, keys, scenario);
  scenario.tree = std::make_shared<const Value>(std::move(tree));
}

}  // namespace carom
