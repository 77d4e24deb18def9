#include "particles/state/state.hpp"

#include <algorithm>
#include <cmath>

#include "particles/state/geometry.hpp"

namespace carom {

void cut_epoch_short(State& state, double time) {
  if (next_instant(time) >= state.epoch.horizon) return;
  state.epoch.horizon = next_instant(time);
  state.epoch_end = std::min(state.epoch_start + state.epoch.horizon, state.epoch_end);
}

void set_pair_rule(State& state, const PairRule& rule) {
  state.epoch.pair_rule = &rule;
  state.side = {rule.side_values, BigVector<double>(rule.side_values * state.size())};
  std::ranges::fill(state.side.values, 0);
}

Particle particle_now(const State& state, std::size_t id) {
  const Flight& flight = state.flight(id);
  Particle particle{.position = position_at(flight, state.now, state.epoch),
                    .velocity = velocity_at(flight, state.now, state.epoch),
                    .radius = flight.radius * state.epoch.scale(state.now),
                    .mass = state.masses[id],
                    .species = state.species[id],
                    .image = state.images[id]};
  wrap_into_box(particle.position, particle.image, state.epoch);
  return particle;
}

void note_what_is_conserved(State& state) {
  const auto is_plain = [](const Wall& wall) { return wall.temperature == 0 && wall.amplitude == 0; };
  state.conserves_energy =
      !state.growth && !state.epoch.is_inelastic() && state.conditions.thermostat.kind == Thermostat::Kind::none &&
      std::ranges::all_of(state.conditions.walls, is_plain) && std::ranges::all_of(state.epoch.walls, is_plain);
  state.conserved_axes = conserved_axes(state.box, state.conditions, state.has_scatterers);
  state.epoch.energy_varies = state.epoch.has_gravity || !state.conserves_energy;
}

}  // namespace carom
