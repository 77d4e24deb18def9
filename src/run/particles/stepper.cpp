#include "run/particles/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "collide/contact_table.hpp"
#include "core/vector_math.hpp"
#include "formats/start_file.hpp"
#include "particles/protocol/turnover.hpp"
#include "particles/state/geometry.hpp"
#include "run/particles/particle_footprint.hpp"
#include "run/particles/sleep_notes.hpp"
#include "scenario/model_keys.hpp"

namespace carom {
namespace {

std::vector<std::string> names_of_species(const StartRecipe& recipe) {
  std::vector<std::string> names(recipe.species.size());
  std::ranges::transform(recipe.species, names.begin(), &SpeciesRecipe::name);
  return names;
}

/// Multiplies each distance by a `power` of the sum of the two species' mean radii.
std::vector<Contact> scaled_contacts(std::vector<Contact> contacts, const ParticleSystem& system, int power) {
  const std::vector<double> means = mean_radii_of(system);
  for (Contact& contact : contacts) {
    if (std::cmp_greater_equal(std::max(contact.first, contact.second), means.size())) continue;
    const double sum = means[contact.first] + means[contact.second];
    if (sum > 0) contact.distance *= std::pow(sum, power);
  }
  return contacts;
}

/// Removes the keys whose values the arrays give. A scenario's keys override a start file, but arrays override them.
void remove_what_arrays_give(Value& root, const StartFile& arrays) {
  if (Value* const start = root.find("start")) {
    start->remove({"placement", "cells", "file", "frame", "origin"});
    if (arrays.has_velocities) start->remove({"temperature", "speed"});
  }
  const std::span<Value> tables = root.elements_of("species");
  for (Value& table : tables) {
    table.remove({"region", "positions", "placement", "cells"});
    if (tables.size() == 1 || !arrays.species_labels.empty()) table.remove({"count"});
    if (arrays.has_velocities) table.remove({"temperature", "speed", "velocity"});
    if (!arrays.angular_velocities.empty()) table.remove({"spin"});
    if (arrays.has_radii) table.remove({"radius"});
    if (arrays.has_masses) table.remove({"mass", "density"});
  }
}

void add_event_counts(const Observables& counts, Observables& to) {
  to.collisions += counts.collisions;
  to.wall_collisions += counts.wall_collisions;
  to.guarded_collisions += counts.guarded_collisions;
  to.step_events += counts.step_events;
  to.absorbed += counts.absorbed;
  to.inserted += counts.inserted;
}

/// A new engine numbers its particles from 0. This gives them their earlier ids, and hands on the balls that the
/// sources still owe or are to bring back.
ParticleEngine with_turnover_of(const ParticleEngine& earlier, const ParticleEngine& changed,
                                const Execution& execution) {
  State before = earlier.state();
  remove_absorbed(before, before.time - before.epoch_start);
  ParticleEngine::Snapshot snapshot = changed.snapshot();
  snapshot.state.labels = std::move(before.labels);
  TurnoverState& turnover = snapshot.state.turnover;
  turnover.waiting = std::move(before.turnover.waiting);
  turnover.feeds = std::move(before.turnover.feeds);
  turnover.next_label = before.turnover.next_label;
  ParticleEngine engine(snapshot, execution);
  // A change plans the epoch anew, so that it ends when the next ball is due.
  engine.set_conditions(earlier.conditions());
  return engine;
}

}  // namespace

ParticleScenario read_for_stepping(const Scenario::Document& document, StartFile* arrays) {
  Value root = document.root;
  const std::string place = root.origin.place();
  if (!is_one_particle_system(root)) {
    throw InputError(
        fmt::format("{} is a hybrid model or an ensemble, and not one system of particles; run it", place));
  }
  if (root.find("t_end") == nullptr && root.find("stage") == nullptr) {
    const Value* const measure_from = root.find("measure_from");
    root.put("t_end", measure_from != nullptr ? *measure_from : Value{0.0, root.origin});
  }
  if (arrays != nullptr) remove_what_arrays_give(root, *arrays);
  ParticleScenario scenario = read_particle_scenario(std::move(root), document.folder(), document.defaults, arrays);
  require_particle_memory(scenario, place);
  return scenario;
}

Stepper::Stepper(ParticleScenario scenario, const Execution& execution)
    : species_names_(names_of_species(scenario.start.recipe)),
      execution_(execution),
      start_report_{.notes = notes_before_run(scenario)},
      run_(std::move(scenario.stages), place(std::move(scenario.start.recipe)), StagedRun::LastStage::is_endless) {
  run_.enter_stage();
}

ParticleEngine Stepper::place(StartRecipe recipe) {
  recipe.means.threads = execution_.threads;
  ParticleSystem system = make_start(std::move(recipe), start_report_);
  relative_contacts_ = scaled_contacts(system.contacts, system, -1);
  seed_ = system.seed;
  return {std::move(system), execution_};
}

ParticleSummary Stepper::summary() const {
  ParticleSummary summary = summarise(simulation(), {}, start_report_, species_names_);
  summary.now.time = time();
  summary.measured_from += run_.engine_origin();
  add_event_counts(earlier_, summary.now);
  return summary;
}

bool Stepper::advance_to(double time, const std::function<bool()>& proceed) {
  if (!(time >= run_.time() && std::isfinite(time)))
    throw InputError(fmt::format("cannot advance to t = {}; use a finite time from {} on", time, run_.time()));
  run_.advance_to(time, {}, proceed);
  return run_.time() == time;
}

void Stepper::set_particles(std::vector<Particle> particles, std::vector<Vec3> angular_velocities) {
  const ParticleEngine& engine = simulation();
  if (engine.is_growing())
    throw InputError("the balls are growing; wait until that stage ends, or start a new simulation from the arrays");
  if (particles.empty() && engine.size() == 0) return;
  if (angular_velocities.empty() && engine.has_spin()) angular_velocities = engine.angular_velocities();
  const std::span<const Obstacle> obstacles = engine.obstacles();
  const std::span<const double> inertia = engine.inertia();
  ParticleSystem system{.box = engine.box(),
                        .particles = std::move(particles),
                        .obstacles = {obstacles.begin(), obstacles.end()},
                        .conditions = engine.conditions(),
                        // A clock that begins again would otherwise repeat the thermostat's draws.
                        .seed = seed_ + std::bit_cast<std::uint64_t>(time()),
                        .angular_velocities = std::move(angular_velocities),
                        .inertia = {inertia.begin(), inertia.end()},
                        .bonds = {engine.bonds().begin(), engine.bonds().end()}};
  wrap_given_positions(system);
  system.contacts = scaled_contacts(relative_contacts_, system, 1);
  ParticleEngine changed = ParticleEngine::between_walls_of(engine, std::move(system), execution_);
  const bool has_turnover = changes_number(engine.conditions()) || !engine.state().labels.empty();
  if (has_turnover && changed.size() == engine.size()) changed = with_turnover_of(engine, changed, execution_);
  add_event_counts(engine.observables(), earlier_);
  run_.replace_engine(std::move(changed));
}

}  // namespace carom
