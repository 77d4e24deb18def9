#include "run/particles/particle_footprint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collide/band_table.hpp"
#include "collide/heat_bath.hpp"
#include "collide/material_table.hpp"
#include "collide/shapes.hpp"
#include "collide/wall.hpp"
#include "core/resources.hpp"
#include "particles/state/geometry.hpp"
#include "run/particles/particle_recorder.hpp"
#include "scenario/particles/headcount.hpp"

namespace carom {
namespace {

/// The events per unit of time in the whole system, as if it were a uniform gas at the start's temperature.
double guess_event_rate(const StartRecipe& recipe) {
  if (recipe.particle_count() == 0) return 0;
  const int dimensions = recipe.given.box.dimensions;
  const double fraction = recipe.filled_volume() / volume_of(recipe.given.box.size, dimensions);
  double speed = 0;
  for (const SpeciesRecipe& kind : recipe.species) {
    speed += kind.agitation.kind == Agitation::Kind::speed ? kind.agitation.value
                                                           : std::sqrt(kind.agitation.value / kind.mass);
  }
  speed /= static_cast<double>(recipe.species.size());
  const double radius =
      std::pow(recipe.filled_volume() * recipe.copy_count() / recipe.particle_count() / ball_volume(1, dimensions),
               1.0 / dimensions);
  return recipe.particle_count() * speed * dimensions * fraction / (radius * (1 - std::min(fraction, 0.9)));
}

/// How often a thermostat changes the velocity of each particle.
double kicks_a_particle(const Thermostat& thermostat) {
  return thermostat.kind == Thermostat::Kind::rescale ? thermostat.rate : kick_rate_of(thermostat);
}

/// For how long a stage keeps up its first rate of events. Under drag and nothing that drives it, all that is left to
/// happen would take the time 1 / drag at that rate.
double busy_time(const Stage& stage) {
  const Conditions& conditions = stage.conditions;
  const bool is_driven = conditions.thermostat.kind != Thermostat::Kind::none ||
                         conditions.walls != Conditions().walls ||
                         MaterialTable(conditions).largest_extra_speed() > 0 || stage.growth.rate != 0;
  return conditions.drag > 0 && !is_driven ? std::min(stage.expected_duration, 1 / conditions.drag)
                                           : stage.expected_duration;
}

/// Spins and sleep are side state, which the schedulers keep, sort and log beside the flights.
bool has_side_state(const ParticleScenario& scenario) { return scenario.has_spin() || scenario.has_sleep(); }

double most_particles_in(const ParticleScenario& scenario) {
  return likely_most_particles(scenario.start.recipe, scenario.stages);
}

/// A rough guess at the number of events that a stage stores.
double expected_events_in(const Stage& stage, const StartRecipe& recipe) {
  double events = has_sinks(stage.conditions) ? recipe.particle_count() : 0;
  for (const ParticleSource& source : stage.conditions.sources) events += 2 * source.rate * stage.expected_duration;
  if (!stage.logs_events) return events;
  const double rate = guess_event_rate(recipe) * (has_steps(stage.conditions) || !recipe.bonds.empty() ? 8 : 1) +
                      kicks_a_particle(stage.conditions.thermostat) * recipe.particle_count();
  return events + rate * busy_time(stage);
}

double triangles_in(const StartRecipe& recipe) {
  return static_cast<double>(triangle_count(recipe.given.obstacles)) * recipe.copy_count();
}

double bonds_in(const StartRecipe& recipe) { return static_cast<double>(recipe.bonds.size()) * recipe.copy_count(); }

/// The neighbours that a particle has within range of its steps or its bonds, at most, if it is in a dense liquid.
double captured_neighbours(const ParticleScenario& scenario) {
  double range = scenario.start.recipe.bonds.empty() ? 0 : 1.1;
  for (const Stage& stage : scenario.stages) {
    if (has_steps(stage.conditions)) range = std::max(range, BandTable(Potentials(stage.conditions), {}, {}).reach());
  }
  return std::min(3 * std::pow(range, scenario.start.recipe.given.box.dimensions),
                  scenario.start.recipe.particle_count());
}

double checkpoint_bytes_of(const ParticleScenario& scenario) {
  const StartRecipe& recipe = scenario.start.recipe;
  const double count = most_particles_in(scenario);
  constexpr double bytes_an_obstacle = 49;
  // An obstacle whose force is measured has three exact sums, and their values at the end of each block.
  constexpr double bytes_a_force = 4800;
  const double obstacles = static_cast<double>(recipe.given.obstacles.size()) * recipe.copy_count();
  return 6e4 + ((has_side_state(scenario) ? 128 : 88) + 4 * captured_neighbours(scenario)) * count +
         sizeof(Bond) * bonds_in(recipe) +
         (bytes_an_obstacle + (obstacles <= most_gauged_obstacles ? bytes_a_force : 0)) * obstacles +
         sizeof(Mesh::Triangle) * triangles_in(recipe) + analysis_memory(scenario.analyses, count);
}

}  // namespace

double particle_memory(const ParticleScenario& scenario) {
  const StartRecipe& recipe = scenario.start.recipe;
  const double count = most_particles_in(scenario);
  constexpr double bytes_an_obstacle = 500;
  constexpr double bytes_a_triangle = 650;
  const double side_bytes = has_side_state(scenario) ? 60 : 0;
  H5mdLayout layout = layout_of(scenario);
  layout.fields.single_precision = false;
  const bool copies_frames = count >= fewest_for_lagging_frames && layout.planned_frames > layout.stages + 1;
  const double captured = captured_neighbours(scenario);
  const bool swaps = std::ranges::any_of(layout.conditions, [](const Conditions& one) { return one.swap_rate > 0; });
  const double pair_bytes = (captured > 0 ? 150 + 14 * captured : 0) + (swaps ? 350 : 0);
  return 3e7 + (bytes_a_particle + side_bytes + pair_bytes) * count + 2 * sizeof(Bond) * bonds_in(recipe) +
         (copies_frames ? layout.fields.frame_bytes(count) : 0) +
         bytes_an_obstacle * static_cast<double>(recipe.given.obstacles.size()) * recipe.copy_count() +
         bytes_a_triangle * triangles_in(recipe) + analysis_memory(scenario.analyses, count);
}

void require_particle_memory(const ParticleScenario& scenario, const std::string& place) {
  require_memory(particle_memory(scenario),
                 fmt::format("{}: {:.0f} particles{} need", place, most_particles_in(scenario),
                             scenario.analyses.empty() ? "" : " and their analyses"),
                 "use fewer");
}

H5mdLayout layout_of(const ParticleScenario& scenario) {
  H5mdLayout layout{.fields = {false, false, false, true},
                    .stages = scenario.stages.size(),
                    .defaults = scenario.start.recipe.defaults};
  for (const SpeciesRecipe& kind : scenario.start.recipe.species) layout.species_names.push_back(kind.name);
  FrameFields& fields = layout.fields;
  for (const Stage& stage : scenario.stages) {
    fields = {fields.position || stage.fields.position, fields.velocity || stage.fields.velocity,
              fields.image || stage.fields.image,       fields.single_precision && stage.fields.single_precision,
              fields.radius || stage.growth.rate != 0,  fields.angular_velocity || stage.fields.angular_velocity};
    for (int wall = 0; wall < wall_count; ++wall) {
      // Format 1 did not store the places of walls, and all segments of a run must hold the same datasets.
      const Wall& own = stage.conditions.walls[wall];
      if ((moves(own) && layout.defaults != Defaults::of_format_1) || travels(own, axis_of(wall)))
        layout.moving_walls.insert(wall);
    }
    layout.conditions.push_back(stage.conditions);
    layout.planned_frames += stage.frames.count() - 1;
    layout.tracked_species.insert(stage.tracked_species.begin(), stage.tracked_species.end());
    if (!stage.tracked_species.empty()) layout.planned_track_samples += stage.track_times.count();
    if (stage.logs_events || changes_number(stage.conditions))
      layout.expected_events = layout.expected_events.value_or(0) + expected_events_in(stage, scenario.start.recipe);
  }
  const StartRecipe& recipe = scenario.start.recipe;
  for (std::int32_t species = 0; scenario.has_spin() && species < std::ssize(recipe.species); ++species)
    layout.inertia.push_back(inertia_of(species, recipe.given.inertia, recipe.given.box.dimensions));
  for (const Conditions& conditions : layout.conditions) fields.follow(conditions, recipe.differs_in_kind());
  layout.bonds = bonds_in(recipe);
  layout.has_sleep = scenario.has_sleep();
  layout.input_hash = scenario.start.input_hash;
  if (!scenario.has_stages) layout.checkpoint_bytes = checkpoint_bytes_of(scenario);
  return layout;
}

double particle_output_size(const ParticleScenario& scenario) {
  const StartRecipe& recipe = scenario.start.recipe;
  const H5mdLayout layout = layout_of(scenario);
  double tracked = 0;
  for (const std::int32_t index : layout.tracked_species) {
    tracked += static_cast<double>(recipe.species[index].count) +
               static_cast<double>(std::ranges::count(recipe.given.particles, index, &Particle::species));
  }
  double slots = most_particles_in(scenario);
  if (slots > recipe.particle_count() && slots < max_particles) {
    slots = static_cast<double>(
        wider_slots(first_slots(static_cast<std::size_t>(recipe.particle_count())), static_cast<std::size_t>(slots)));
  }
  return h5md_size(layout, slots, tracked * recipe.copy_count()) + sizeof(Mesh::Triangle) * triangles_in(recipe);
}

}  // namespace carom
