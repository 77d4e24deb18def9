#include "particles/particle_engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "carom/core/error.hpp"
#include "collide/obstacle_field.hpp"
#include "particles/protocol/epochs.hpp"
#include "particles/protocol/growth.hpp"
#include "particles/protocol/shear.hpp"
#include "particles/start/make_room.hpp"
#include "particles/state/state_archive.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/pair_faults.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// Empties `system`, which frees its memory before the scheduler takes its own.
State take_state(ParticleSystem& system, Defaults defaults, const std::array<WallState, wall_count>& walls = {},
                 const std::optional<Bounds>& bounds = {}) {
  validate(system, bounds);
  return make_state(std::exchange(system, {}), defaults, walls);
}

/// The particles as they must lie once the obstacles have these `roles`, or none if they can stay where they are.
/// Throws InputError if there is no room for them.
std::vector<Particle> clear_of_obstacles(const ParticleEngine& engine, const std::vector<ObstacleRole>& roles) {
  if (roles == engine.conditions().obstacles) return {};
  BoxGeometry geometry = engine.state().epoch;
  geometry.roles = std::make_shared<ObstacleRoles>(roles);
  std::vector<Particle> particles = engine.particles();
  if (const auto moved = make_room_for_obstacles(particles, engine.bonds(), geometry, engine.bounds()))
    return *moved > 0 ? particles : std::vector<Particle>();
  std::optional<std::uint32_t> obstacle;
  for (auto ball = particles.begin(); !obstacle && ball != particles.end(); ++ball)
    obstacle = find_obstacle(ball->position, ball->radius, ball->species, geometry);
  throw InputError(
      fmt::format("obstacle {}, counted from 0, cannot become active, since the balls in its way have no room to move "
                  "to; use fewer balls, or a smaller obstacle",
                  obstacle.value_or(0)));
}

}  // namespace

ParticleEngine::ParticleEngine(ParticleSystem system, const Execution& execution, Defaults defaults, LanePool* lanes)
    : ParticleEngine(take_state(system, defaults), execution, lanes) {}

ParticleEngine::ParticleEngine(State&& state, const Execution& execution, LanePool* lanes)
    : driver_(std::make_unique<EpochDriver>(std::move(state), execution.engine,
                                            make_workers(execution.engine == Engine::tiled ? execution.threads : 1),
                                            Tuning{.lanes = lanes})),
      gauge_(driver_->state(), sums(), true),
      conserved_energy_(energy_to_conserve()) {}

ParticleEngine::ParticleEngine(const Snapshot& snapshot, const Execution& execution)
    : ParticleEngine(State(snapshot.state), execution) {
  gauge_ = snapshot.gauge;
  conserved_energy_ = snapshot.conserved_energy;
}

ParticleEngine ParticleEngine::between_walls_of(const ParticleEngine& earlier, ParticleSystem system,
                                                const Execution& execution) {
  const State& before = earlier.state();
  std::array<WallState, wall_count> walls = walls_at(before.now, before.epoch);
  for (int axis = 0; axis < before.box.dimensions; ++axis)
    walls[2 * axis + 1].rest += before.epoch.size[axis] - before.box.size[axis];
  return {take_state(system, before.defaults, walls, earlier.bounds()), execution};
}

void ParticleEngine::save(Archive& archive) const {
  // One list of fields serves for saving and loading, so it cannot be const. Saving changes no value.
  transfer(archive, const_cast<State&>(state()));
  const_cast<ParticleEngine*>(this)->transfer_averages(archive);
}

ParticleEngine ParticleEngine::load(Archive& archive, const Execution& execution, LanePool* lanes) {
  State state;
  transfer(archive, state);
  ParticleEngine engine(std::move(state), execution, lanes);
  engine.transfer_averages(archive);
  return engine;
}

void ParticleEngine::transfer_averages(Archive& archive) {
  archive.section("averages", 6, [&](std::uint32_t version) {
    if (version == 1) gauge_.load_first_version(archive, state(), sums());
    if (version >= 2) gauge_.transfer(archive, version);
    archive(conserved_energy_);
    archive.seal();
  });
}

bool ParticleEngine::advance_to(double time, const std::function<bool()>& proceed) {
  EpochDriver& driver = *driver_;
  if (!(time >= driver.time() && std::isfinite(time))) {
    throw InputError(fmt::format("cannot advance to t = {}; use a finite time from {} on", time, driver.time()));
  }
  driver.plan_until(std::max(planned_end_, time));
  // The gauge pauses a small system after every few events, and `proceed` would then cost more than they do.
  constexpr std::int64_t work_between_calls = 4096;
  std::int64_t passes = 0;
  std::int64_t events_at_call = state().tally.events();
  while (driver.time() < time) {
    averages_.reset();
    const double pause = gauge_.next_pause();
    if (!driver.turn_is_due()) driver.step(std::min(time, pause));
    while (driver.time() >= gauge_.next_pause()) gauge_.attend(state(), sums());
    const std::int64_t work = ++passes * (std::ssize(state()) + 1) + state().tally.events() - events_at_call;
    if (driver.time() == pause && pause < time && !driver.turn_is_due() && work < work_between_calls) continue;
    // An epoch is turned as soon as it ends, so that what is read at a rescaling's time has been rescaled.
    turn_epoch_if_due();
    if ((proceed && !proceed()) || is_waiting()) break;
    passes = 0;
    events_at_call = state().tally.events();
  }
  return driver.time() == time;
}

void ParticleEngine::turn_epoch_if_due() {
  if (!driver_->turn_is_due()) return;
  const bool reads = state().epoch.energy_varies;
  if (reads) gauge_.read(state(), sums());
  driver_->turn();
  if (reads) gauge_.read(state(), sums());
}

std::span<const Obstacle> ParticleEngine::obstacles() const {
  const auto& field = state().epoch.obstacles;
  return field ? field->obstacles() : std::span<const Obstacle>();
}

std::vector<Particle> ParticleEngine::particles() const {
  std::vector<Particle> all(size());
  read(0, all);
  return all;
}

void ParticleEngine::read(std::size_t first, std::span<Particle> into) const {
  if (first > size() || into.size() > size() - first) {
    throw InputError(
        fmt::format("cannot read {} particles from index {}; there are {} in all", into.size(), first, size()));
  }
  for_particles(first, into.size(), [&](std::size_t id, const Particle& particle) { into[id - first] = particle; });
}

std::vector<std::int32_t> ParticleEngine::labels() const {
  std::vector<std::int32_t> all(size());
  for (std::size_t row = 0; row < all.size(); ++row) all[row] = label_of(state(), id_in_row(row));
  return all;
}

std::vector<Vec3> ParticleEngine::angular_velocities() const {
  std::vector<Vec3> spins(size());
  for (std::size_t row = 0; row < spins.size(); ++row) spins[row] = spin_now(state(), id_in_row(row));
  return spins;
}

std::vector<bool> ParticleEngine::asleep() const {
  std::vector<bool> flags(size());
  for (std::size_t row = 0; row < flags.size(); ++row) flags[row] = is_asleep(state(), id_in_row(row));
  return flags;
}

Observables ParticleEngine::observables(const Sums& sums) const {
  const Tally& tally = state().tally;
  const double spin_freedoms = static_cast<double>(size()) * (box().dimensions == 2 ? 1 : 3);
  const auto share = [](auto part, auto whole) {
    return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
  };
  std::optional<double> drift;
  if (const auto conserved = conserved_energy_) {
    // A fall along a periodic axis turns ever more energy into motion, and the rounding grows with that.
    double scale =
        state().epoch.has_periodic_gravity() ? std::max(std::abs(*conserved), sums.kinetic_energy) : *conserved;
    // Wells can bring the total near zero, so the larger of its two parts gives the scale.
    if (state().epoch.has_steps()) scale = std::max({std::abs(*conserved), sums.kinetic_energy, -sums.pair_energy});
    drift = scale > 0 ? (sums.total_energy() - *conserved) / scale : 0;
  }
  return {.time = time(),
          .kinetic_energy = sums.kinetic_energy,
          .potential_energy = sums.potential_energy + sums.periodic_energy + sums.pair_energy,
          .momentum = sums.momentum,
          .temperature = sums.temperature,
          .energy_drift = drift,
          .final_compressibility = state().final_compressibility,
          .collisions = tally.collisions,
          .wall_collisions = tally.wall_collisions,
          .guarded_collisions = tally.guarded_collisions,
          .rotational_energy = sums.rotational_energy,
          .rotational_temperature =
              has_spin() && size() > 0 ? std::optional(2 * sums.rotational_energy / spin_freedoms) : std::nullopt,
          .sleeping = sums.sleeping,
          .absorbed = tally.absorbed,
          .inserted = state().turnover.inserted,
          .step_events = tally.step_events,
          .pair_energy = state().epoch.has_steps() ? share(sums.pair_energy, size()) : std::nullopt,
          .swap_acceptance = share(state().swaps.accepted, state().swaps.attempts)};
}

Averages ParticleEngine::averages() const {
  if (!averages_) averages_ = gauge_.averages(state(), sums());
  return *averages_;
}

std::optional<double> ParticleEngine::energy_to_conserve() const {
  return state().conserves_energy ? std::optional(sums().total_energy()) : std::nullopt;
}

void ParticleEngine::restart_gauge(bool finds_transient) {
  gauge_ = PressureGauge(state(), sums(), finds_transient);
  averages_.reset();
  // A growth or a vibration may have ended by itself.
  if (!conserved_energy_) conserved_energy_ = energy_to_conserve();
}

void ParticleEngine::change(const std::function<void(State&)>& edit) {
  driver_->change(edit);
  conserved_energy_.reset();
  restart_gauge(true);
}

void ParticleEngine::check_changing_number(const Conditions& conditions, bool radii_grow) const {
  if (radii_grow && (changes_number(conditions) || size() == 0)) {
    throw InputError(
        "radii cannot grow in an empty box, or while sinks or sources change the number of particles; let the growth "
        "end first");
  }
}

void ParticleEngine::set_gravity(const Vec3& gravity) { set_gravity_and_conditions(gravity, Conditions(conditions())); }

void ParticleEngine::set_conditions(const Conditions& conditions) {
  set_gravity_and_conditions(Vec3(box().gravity), conditions);
}

void ParticleEngine::set_gravity_and_conditions(const Vec3& gravity, const Conditions& conditions) {
  if (const auto fault = gravity_fault(gravity, box())) throw InputError("gravity " + *fault);
  const State& now = state();
  Box wanted = box();
  wanted.gravity = gravity;
  // Growth may have taken the room of a vibration, which is no reason to refuse a change of gravity alone.
  if (conditions != now.conditions) {
    validate_conditions(conditions, wanted, now.scales.largest_radius * now.epoch.scale(now.now), obstacles().size());
  } else if (const auto fault = drag_fault(conditions.drag, gravity)) {
    throw InputError("the drag " + *fault);
  }
  validate_shear(conditions, wanted, obstacles().size());
  check_changing_number(conditions, is_growing());
  const std::vector<Particle> displaced = clear_of_obstacles(*this, conditions.obstacles);
  if (has_steps(conditions) || !bonds().empty()) {
    validate_pairs(displaced.empty() ? particles() : displaced, bonds(), conditions, geometry_now(now),
                   [](std::size_t id) { return fmt::format("particle {}", id); });
  }
  change([&](State& state) {
    if (!displaced.empty()) state.captures.reset();
    for (std::size_t id = 0; id < displaced.size(); ++id) {
      state.flight(id).position = displaced[id].position;
      state.images[id] = displaced[id].image;
    }
    state.box.gravity = gravity;
    if (conditions.thermostat != state.conditions.thermostat) {
      state.thermostat_start = state.time;
      state.rescalings = 0;
    }
    change_flow(state, conditions.shear_rate);
    state.conditions = conditions;
  });
}

void ParticleEngine::grow(const Growth& growth) {
  const auto fault = growth.rate == 0 ? std::nullopt : growth_fault(growth, packing_fraction(), box().dimensions);
  if (fault) throw InputError("the growth " + *fault);
  check_changing_number(conditions(), growth.rate != 0);
  const double temperature = sums().temperature.value_or(0);
  change([&](State& state) {
    state.growth.reset();
    if (growth.rate != 0) start_growth(state, growth, temperature);
  });
}

void ParticleEngine::set_velocities(std::span<const Vec3> velocities) {
  if (velocities.size() != size()) {
    throw InputError(
        fmt::format("there are {} velocities; give one for each of the {} particles", velocities.size(), size()));
  }
  for (std::size_t id = 0; id < size(); ++id) {
    if (const auto fault = velocity_fault(velocities[id], box())) {
      throw InputError(fmt::format("particle {}: velocity {}", id, *fault));
    }
  }
  change([&](State& state) {
    for (std::size_t id = 0; id < state.size(); ++id) state.flight(id).velocity = velocities[id];
  });
}

void ParticleEngine::set_angular_velocities(std::span<const Vec3> angular_velocities) {
  validate_spins(angular_velocities, size(), box());
  change([&](State& state) { set_spins(state, angular_velocities); });
}

}  // namespace carom
