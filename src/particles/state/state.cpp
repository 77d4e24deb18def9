#include "particles/state/state.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "collide/heat_bath.hpp"
#include "collide/material_table.hpp"
#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Ends the pairs of the particles that have just been absorbed. `times` goes by their ids.
void release_pairs(State& state, const std::map<Index, double>& times) {
  const auto time_of = [&](Index id) { return is_absorbed(state.flight(id)) ? times.at(id) : never; };
  std::vector<bool> is_gone(state.size());
  for (const auto& [id, time] : times) is_gone[id] = true;
  std::vector<Captures::Entry> ended;
  for (Index id = 0; id < state.size(); ++id) {
    ended.clear();
    state.captures.for_owned(id, [&](const Captures::Entry& entry) {
      if (is_gone[id] || is_gone[entry.partner]) ended.push_back(entry);
    });
    for (const auto& [partner, band] : ended) {
      state.captures.erase(id, partner);
      state.tally.change_pair_energy((*state.epoch.bands)[band].energy, 0, std::min(time_of(id), time_of(partner)),
                                     state.epoch);
    }
  }
}

/// A new table has other numbers for its bands, so the captures must then be found anew.
void update_bands(State& state) {
  EpochParameters& epoch = state.epoch;
  const bool needs_table = has_steps(state.conditions) || !state.bonds.empty();
  if (needs_table ? epoch.bands && epoch.bands->potentials() == Potentials(state.conditions) : !epoch.bands) return;
  epoch.bands =
      needs_table ? std::make_shared<BandTable>(Potentials(state.conditions), epoch.contacts, state.bonds) : nullptr;
  state.captures = {};
  state.tally.pair_energy = {};
}

}  // namespace

void cut_epoch_short(State& state, double time) {
  if (next_instant(time) >= state.epoch.horizon) return;
  state.epoch.horizon = next_instant(time);
  state.epoch_end = std::min(state.time_at(state.epoch.horizon), state.epoch_end);
}

void collect_absorptions(State& state) {
  auto& absorptions = state.tally.absorptions;
  if (absorptions.empty()) return;
  // The records that a scheduler has made of these events hold the flights after them.
  std::erase_if(state.records, [](const EventRecord& record) { return std::isnan(record.velocity[0]); });
  const auto key_of = [](const std::pair<EventRecord, int>& counted) {
    const EventRecord& record = counted.first;
    return std::tie(record.id, record.time, record.partner, record.position, record.velocity, record.spin);
  };
  std::ranges::sort(absorptions, {}, key_of);
  std::vector<Index>& gone = state.turnover.gone;
  const auto earlier = std::ssize(gone);
  std::map<Index, double> times;
  int net = 0;
  for (std::size_t at = 0; at < absorptions.size(); ++at) {
    net += absorptions[at].second;
    if (at + 1 < absorptions.size() && key_of(absorptions[at + 1]) == key_of(absorptions[at])) continue;
    if (std::exchange(net, 0) == 0) continue;
    gone.push_back(absorptions[at].first.id);
    state.records.push_back(absorptions[at].first);
    if (state.epoch.bands) times[gone.back()] = state.records.back().time;
  }
  if (!times.empty()) release_pairs(state, times);
  std::ranges::inplace_merge(gone, gone.begin() + earlier);
  absorptions.clear();
}

void set_pair_rule(State& state, const PairRule& rule) {
  state.epoch.pair_rule = &rule;
  state.side = {rule.side_values, BigVector<double>(rule.side_values * state.size())};
  std::ranges::fill(state.side.values, 0);
}

void set_spins(State& state, std::span<const Vec3> spins) {
  if (!state.epoch.has_spin() && std::ranges::all_of(spins, [](const Vec3& spin) { return spin == Vec3{}; })) return;
  set_pair_rule(state, rough_grain_rule);
  for (std::size_t id = 0; id < spins.size(); ++id)
    std::ranges::copy(spins[id], state.ball(static_cast<Index>(id)).side);
}

void reset_captures(State& state) {
  state.captures.reset(state.size());
  state.tally.pair_energy = {};
  for (const Bond& bond : state.bonds) {
    state.captures.put(static_cast<Index>(bond.first), static_cast<Index>(bond.second),
                       state.epoch.bands->of_bond(bond));
  }
}

void derive_from_conditions(State& state) {
  EpochParameters& epoch = state.epoch;
  const Conditions& conditions = state.conditions;
  const Thermostat::Kind thermostat = conditions.thermostat.kind;
  epoch.kick_keeps = thermostat == Thermostat::Kind::langevin ? langevin_keeps : 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    const Wall& given = conditions.walls[wall];
    WallState& active = epoch.walls[wall];
    active.velocity = given.velocity;
    active.pressure = given.pressure;
    active.absorbs = given.absorbs;
    active.speed =
        given.pressure > 0 ? -inward_sign(wall) * state.pistons.walls[wall].speed : given.velocity[axis_of(wall)];
  }
  epoch.has_sinks = has_sinks(conditions);
  if (conditions.obstacles.empty()) {
    epoch.roles.reset();
  } else {
    epoch.roles = std::make_shared<ObstacleRoles>(conditions.obstacles);
  }
  epoch.shear_rate = conditions.shear_rate;
  epoch.image_speed = conditions.shear_rate * epoch.period[1];
  epoch.is_tilted = epoch.tilt != 0 || epoch.shear_rate != 0;
  // The search for a sleeper's neighbours knows no tilt.
  epoch.allows_sleep =
      conditions.collisions.sleep && !epoch.is_tilted && lets_balls_sleep(epoch.gravity, conditions, epoch.growth != 0);

  update_bands(state);
  const bool needs_table = !has_plain_contacts(conditions) || conditions.drag > 0 || epoch.allows_sleep ||
                           epoch.pair_rule == &grain_rule || epoch.has_spin();
  if (!needs_table) {
    epoch.materials.reset();
  } else if (!epoch.materials || epoch.materials->conditions() != conditions) {
    epoch.materials = std::make_shared<MaterialTable>(conditions);
  }
}

Particle particle_now(const State& state, std::size_t id) {
  const Flight& flight = state.flight(id);
  Particle particle{.position = position_at(flight, state.now, state.epoch),
                    .velocity = velocity_at(flight, state.now, state.epoch),
                    .radius = flight.radius * state.epoch.scale(state.now),
                    .mass = state.masses[id],
                    .species = state.species[id],
                    .image = state.images[id]};
  if (state.epoch.drag > 0) particle.velocity = particle.velocity * state.epoch.pace(state.now);
  wrap_into_box(particle.position, particle.velocity, particle.image, state.now, state.epoch);
  return particle;
}

double carried_by_flow(const State& state, std::size_t id) {
  if (state.flow_paths.empty()) return 0;
  const auto [carried, height] = state.flow_paths[id];
  return carried + state.epoch.flow_at({0, (height + unwrapped_height(state, id)) / 2, 0})[0] * state.now;
}

void note_what_is_conserved(State& state) {
  state.conserves_energy =
      !state.growth && !state.epoch.is_inelastic() && state.conditions.drag == 0 && state.conditions.shear_rate == 0 &&
      !has_bath(state.conditions) && !changes_number(state.conditions) &&
      state.conditions.thermostat.kind == Thermostat::Kind::none &&
      !(state.conditions.swap_rate > 0 && state.epoch.has_periodic_gravity()) &&
      std::ranges::all_of(state.conditions.walls, is_passive) && std::ranges::all_of(state.epoch.walls, is_passive);
  state.conserved_axes = conserved_axes(state.box, state.conditions, state.has_scatterers);
  state.epoch.energy_varies =
      state.epoch.has_gravity || state.epoch.has_spin() || state.epoch.bands || !state.conserves_energy;
}

}  // namespace carom
