#include "scenario/particle_scenario.hpp"

#include <fmt/format.h>

#include "scenario/document.hpp"
#include "scenario/particle_keys.hpp"

namespace carom {

ParticleScenario read_particle_scenario(const Scenario& scenario) {
  const Scenario::Document& document = scenario.document();
  Value tree = document.root;
  conform(tree, particle_keys());
  const Setting root(tree, "");

  const double t_end = root["t_end"].real();
  const double measure_from = root["measure_from"].real();
  if (measure_from > t_end) root["measure_from"].refuse(fmt::format("use a time from 0 to t_end, which is {}", t_end));

  Start start = read_start(root, document.file ? document.file->parent_path() : "");
  FramePlan frames(root["output"], t_end, start.recipe.particle_count());
  return {t_end, measure_from, std::move(start), std::move(frames), to_toml(tree)};
}

}  // namespace carom
