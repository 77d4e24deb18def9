#include "run/ensemble/summary_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "collide/band_table.hpp"
#include "collide/material_table.hpp"
#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"
#include "results/particles/wall_places.hpp"

namespace carom {
namespace {

/// Adds one column for the mean, and one for its error.
void add_estimate_columns(const std::string& name,
                          const std::function<std::optional<Estimate>(const ParticleSummary&)>& estimate_in,
                          std::vector<SummaryColumn>& columns) {
  columns.push_back({{name}, [=](const ParticleSummary& run) {
                       const std::optional<Estimate> estimate = estimate_in(run);
                       return estimate ? std::optional(estimate->mean) : std::nullopt;
                     }});
  columns.push_back(
      {{name + "_error"}, [=](const ParticleSummary& run) { return estimate_in(run).value_or(Estimate()).error; }});
}

/// Each obstacle takes up to six columns, so the forces on more are left to the members' own files.
constexpr double most_obstacles_in_columns = 64;

/// Whether the wall with this index can give energy to the balls, or take any from them.
bool exchanges_energy(const Conditions& conditions, int wall) {
  const Collisions& all = conditions.collisions;
  Conditions own{.collisions = {.wall_restitution = all.wall_restitution,
                                .wall_friction = all.wall_friction,
                                .wall_tangential_restitution = all.wall_tangential_restitution,
                                .wall_viscoelastic = all.wall_viscoelastic}};
  own.materials.walls.fill(conditions.materials.walls[wall]);
  return conditions.walls[wall].temperature > 0 || moves(conditions.walls[wall]) || is_driven(conditions.walls[wall]) ||
         !is_elastic(own);
}

void add_boundary_columns(const ParticleScenario& scenario, std::vector<SummaryColumn>& columns) {
  const StartRecipe& recipe = scenario.start.recipe;
  const Stage& last = scenario.stages.back();
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!is_walled(recipe.given.box, axis_of(wall)) || !exchanges_energy(last.conditions, wall)) continue;
    add_estimate_columns(
        wall_observable(wall) + "_heat", [=](const ParticleSummary& run) { return run.averages.heat_by_wall[wall]; },
        columns);
  }
  const double obstacles = static_cast<double>(recipe.given.obstacles.size()) * recipe.copy_count();
  if (obstacles > most_obstacles_in_columns) return;
  for (std::size_t obstacle = 0; obstacle < static_cast<std::size_t>(obstacles); ++obstacle) {
    for (int axis = 0; axis < recipe.given.box.dimensions; ++axis) {
      const auto force_in = [=](const ParticleSummary& run) {
        const auto& forces = run.averages.force_by_obstacle;
        return obstacle < forces.size() && axis < run.dimensions ? std::optional(forces[obstacle][axis]) : std::nullopt;
      };
      add_estimate_columns(fmt::format("obstacle_{}_force_{}", obstacle, axis_names[axis]), force_in, columns);
    }
  }
}

void add_tensor_columns(int row, int column, std::vector<SummaryColumn>& columns) {
  const auto entry_in = [=](const ParticleSummary& run) {
    const auto& tensor = run.averages.pressure_tensor;
    return tensor && std::max(row, column) < run.dimensions ? std::optional((*tensor)[row][column]) : std::nullopt;
  };
  add_estimate_columns(fmt::format("pressure_{}{}", axis_names[row], axis_names[column]), entry_in, columns);
}

/// Friction makes the pressure tensor asymmetric, so these include its lower triangle.
void add_spin_columns(int dimensions, std::vector<SummaryColumn>& columns) {
  using Run = const ParticleSummary&;
  columns.push_back({{"rotational_temperature"}, [](Run run) { return run.now.rotational_temperature; }});
  columns.push_back({{"rotational_energy"}, [](Run run) { return run.now.rotational_energy; }, true});
  for (int row = 1; row < dimensions; ++row) {
    for (int column = 0; column < row; ++column) add_tensor_columns(row, column, columns);
  }
}

void add_flow_columns(const ParticleScenario& scenario, std::vector<SummaryColumn>& columns) {
  using Run = const ParticleSummary&;
  if (std::ranges::any_of(scenario.stages, changes_number, &Stage::conditions)) {
    columns.push_back({{"absorbed", ValueKind::integer}, [](Run run) { return run.now.absorbed; }, true});
    columns.push_back({{"inserted", ValueKind::integer}, [](Run run) { return run.now.inserted; }, true});
    add_estimate_columns("absorption_rate", [](Run run) { return run.averages.absorption_rate; }, columns);
  }
  if (scenario.stages.back().conditions.shear_rate != 0)
    add_estimate_columns("shear_viscosity", [](Run run) { return run.averages.shear_viscosity; }, columns);
  if (!std::ranges::any_of(scenario.stages, has_travelling_walls, &Stage::conditions)) return;
  for (int axis = 0; axis < scenario.start.recipe.given.box.dimensions; ++axis) {
    columns.push_back({{fmt::format("box_size_{}", axis_names[axis])}, [axis](Run run) {
                         return axis < run.dimensions ? std::optional(run.box_size[axis]) : std::nullopt;
                       }});
  }
}

void add_pair_columns(const ParticleScenario& scenario, std::vector<SummaryColumn>& columns) {
  using Run = const ParticleSummary&;
  const bool sticks = std::ranges::any_of(scenario.stages, has_steps, &Stage::conditions);
  if (sticks || !scenario.start.recipe.bonds.empty())
    columns.push_back({{"step_events", ValueKind::integer}, [](Run run) { return run.now.step_events; }, true});
  if (sticks) add_estimate_columns("pair_energy", [](Run run) { return run.averages.pair_energy; }, columns);
  if (std::ranges::any_of(scenario.stages, [](const Stage& stage) { return stage.conditions.swap_rate > 0; }))
    columns.push_back({{"swap_acceptance"}, [](Run run) { return run.now.swap_acceptance; }});
}

void add_figure_columns(const AnalysisFigure& figure, std::vector<SummaryColumn>& columns) {
  const auto estimate_in = [&figure](const ParticleSummary& run) {
    return std::ranges::find(run.analysis_figures, &figure, &AnalysisFigures::value_type::first)->second;
  };
  add_estimate_columns(figure.key, estimate_in, columns);
  if (!figure.has_error) columns.pop_back();
}

}  // namespace

void add_columns_for(const ParticleScenario& scenario, std::vector<SummaryColumn>& columns) {
  std::vector<SummaryColumn> wanted;
  add_boundary_columns(scenario, wanted);
  add_flow_columns(scenario, wanted);
  add_pair_columns(scenario, wanted);
  if (scenario.has_spin()) add_spin_columns(scenario.start.recipe.given.box.dimensions, wanted);
  if (scenario.has_sleep()) {
    wanted.push_back(
        {{"sleeping", ValueKind::integer}, [](const ParticleSummary& run) { return run.now.sleeping; }, true});
  }
  for (const AnalysisPlan& plan : scenario.analyses) {
    for (const AnalysisFigure& figure : plan.kind->figures) add_figure_columns(figure, wanted);
  }
  for (SummaryColumn& column : wanted) {
    const auto has_its_name = [&](const SummaryColumn& other) { return other.quantity.name == column.quantity.name; };
    if (std::ranges::none_of(columns, has_its_name)) columns.push_back(std::move(column));
  }
}

std::vector<SummaryColumn> summary_columns(int dimensions) {
  using Run = const ParticleSummary&;
  constexpr ValueKind whole = ValueKind::integer;
  std::vector<SummaryColumn> columns{
      {{"particles", whole}, [](Run run) { return run.particles; }},
      {{"collisions", whole}, [](Run run) { return run.now.collisions; }},
      {{"wall_collisions", whole}, [](Run run) { return run.now.wall_collisions; }},
      {{"guarded_collisions", whole}, [](Run run) { return run.now.guarded_collisions; }},
      {{"time"}, [](Run run) { return run.now.time; }},
      {{"packing_fraction"}, [](Run run) { return run.packing_fraction; }},
      {{"temperature"}, [](Run run) { return run.now.temperature; }},
      {{"kinetic_energy"}, [](Run run) { return run.now.kinetic_energy; }},
      {{"potential_energy"}, [](Run run) { return run.now.potential_energy; }},
      {{"energy_drift"}, [](Run run) { return run.now.energy_drift; }}};
  add_estimate_columns("pressure", [](Run run) { return run.averages.pressure; }, columns);
  add_estimate_columns("compressibility", [](Run run) { return run.averages.compressibility; }, columns);
  add_estimate_columns("wall_pressure", [](Run run) { return run.averages.wall_pressure; }, columns);
  add_estimate_columns("mean_temperature", [](Run run) { return run.averages.temperature; }, columns);
  add_estimate_columns("mean_free_time", [](Run run) { return run.averages.mean_free_time; }, columns);
  for (int row = 0; row < dimensions; ++row) {
    for (int column = row; column < dimensions; ++column) add_tensor_columns(row, column, columns);
  }
  columns.push_back({{"measured_from"}, [](Run run) { return run.measured_from; }});
  columns.push_back({{"final_compressibility"}, [](Run run) { return run.now.final_compressibility; }});
  columns.push_back({{"elastic_speed"}, [](Run run) { return run.elastic_speed; }});
  return columns;
}

}  // namespace carom
