#include "scenario/particles/analysis_reader.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "collide/wall.hpp"

namespace carom {
namespace {

/// The shortest period of a wall or a rescaling, or zero if there is none.
double driving_period(const Conditions& conditions) {
  double frequency = conditions.thermostat.kind == Thermostat::Kind::rescale ? conditions.thermostat.rate : 0;
  for (const Wall& wall : conditions.walls) frequency = std::max(frequency, moves(wall) ? wall.frequency : 0);
  return frequency > 0 ? 1 / frequency : 0;
}

Key interval_key(std::string path, std::string_view otherwise, std::string help) {
  return {
      .path = std::move(path), .lowest = 0, .excludes_lowest = true, .otherwise = otherwise, .help = std::move(help)};
}

/// Reads what is the same for every analysis. `analysis` is the table [analysis], and `table` is the one inside it.
AnalysisContext read_analysis_context(const Setting& analysis, const Setting& table, const StartRecipe& recipe,
                                      const Stage& stage) {
  const double measured = std::max(stage.expected_duration - stage.measure_from.value_or(0), 0.0);
  const Setting interval = table.resolve("interval", analysis.real_or("interval", measured > 0 ? measured / 100 : 1));
  if (measured / interval.real() > 1e12) interval.refuse("that makes over 1e12 samples. Use a longer interval");

  // Many particles in free flight are chaotic, so even samples cannot fall in step with them. Other systems may be
  // periodic.
  const double period = driving_period(stage.conditions);
  const bool may_be_periodic =
      period > 0 || stage.gravity != Vec3{} || recipe.particle_count() < 64 || recipe.moves_in_order();
  const bool are_even = recipe.defaults == Defaults::of_format_1 || !may_be_periodic;
  return {.recipe = recipe,
          .subject = {.box = recipe.whole_box(),
                      .species = recipe.species.size(),
                      .times = {interval.real(), are_even, period, recipe.seed_for_reading()},
                      .awaits_transient = !stage.measure_from},
          .gravity = stage.gravity,
          .conditions = stage.conditions,
          .measured_time = measured};
}

}  // namespace

std::vector<Key> analysis_keys() {
  std::vector<Key> keys{{.path = "analysis",
                         .type = Key::Type::table,
                         .help = "An analysis runs if its table is present, even an empty one."},
                        interval_key("analysis.interval", "the measured time / 100", "Mean time between samples.")};
  for (const AnalysisKind& kind : analysis_kinds()) {
    const std::string table = join_path("analysis", kind.name);
    keys.push_back({.path = table, .type = Key::Type::table, .help = kind.help});
    for (const Key& key : kind.keys) keys.emplace_back(key).path = join_path(table, key.path);
    keys.push_back(interval_key(join_path(table, "interval"), "`analysis.interval`",
                                "Overrides `analysis.interval` for this analysis."));
  }
  return keys;
}

std::vector<AnalysisPlan> read_analyses(const Setting& root, const StartRecipe& recipe, std::span<const Stage> stages) {
  std::vector<AnalysisPlan> plans;
  const auto analysis = root.find("analysis");
  if (!analysis) return plans;
  const std::size_t stage = stages.size() - 1;
  for (const AnalysisKind& kind : analysis_kinds()) {
    const auto table = analysis->find(kind.name);
    if (!table) continue;
    const AnalysisContext context = read_analysis_context(*analysis, *table, recipe, stages[stage]);
    plans.push_back({&kind, stage, context.subject, kind.read(*table, context)});
  }
  return plans;
}

}  // namespace carom
