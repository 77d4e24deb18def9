#include "scenario/particle_scenario.hpp"

#include <fmt/format.h>

#include "carom/core/error.hpp"
#include "scenario/analysis_reader.hpp"
#include "scenario/conditions_reader.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/obstacle_reader.hpp"
#include "scenario/resumption.hpp"

namespace carom {

ParticleScenario read_particle_scenario(Value tree, const std::filesystem::path& folder, Defaults defaults, StartFile* arrays) {
  const std::vector<Key> keys = keys_of_model(particle_model);
  conform(tree, keys);
  const Setting root(tree, "");
  if (!root.has("t_end") && root.elements_of("stage").empty()) {
    throw InputError(
        fmt::format("{}: t_end is missing; give a number from 0 up, or [[stage]] tables", tree.origin.place()));
  }

  ParticleScenario scenario{read_start(root, folder, arrays)};
  StartRecipe& recipe = scenario.start.recipe;
  recipe.defaults = defaults;
  recipe.given.obstacles = read_obstacles(root, recipe.given.box, recipe.copy_count());
  recipe.given.contacts = read_contacts(root["collisions"], recipe.species);
  scenario.has_stages = !root.has("t_end");
  scenario.stages = read_stages(root, keys, recipe);
  recipe.given.box.gravity = scenario.stages.front().gravity;
  recipe.given.conditions = scenario.stages.front().conditions;
  scenario.analyses = read_analyses(root, recipe, scenario.stages.back());
  scenario.resolved = to_toml(tree);
  scenario.fingerprint = fingerprint_of(tree) ^ scenario.start.input_hash;
  return scenario;
}

}  // namespace carom
