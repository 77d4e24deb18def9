#include "support/random_sticky.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "carom/core/error.hpp"
#include "particles/protocol/epochs.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/pair_faults.hpp"
#include "particles/validation/validation.hpp"
#include "support/dice.hpp"
#include "support/random_flows.hpp"
#include "support/random_grains.hpp"

namespace carom::test {
namespace {

double distance_between(const Particle& a, const Particle& b, const BoxGeometry& geometry) {
  return std::sqrt(squared_norm(nearest_image(a.position - b.position, geometry)));
}

/// The outermost step is often at the distance of the first two balls, or of their diagonal neighbours on a lattice.
std::vector<Step> draw_steps(Dice& dice, const ParticleSystem& system, double energy) {
  const Particle& a = system.particles.front();
  const Particle& b = system.particles[system.particles.size() > 1 ? 1 : 0];
  double range = distance_between(a, b, geometry_of(system.box)) / (a.radius + b.radius);
  range *= dice.one_of({1, 1, std::numbers::sqrt2});
  if (!(range > 1.01 && range < 2.3) || dice.chance(0.3)) range = dice.one_of({1.02, 1.2, 1.5, 2});
  std::vector<Step> steps;
  for (auto left = static_cast<int>(dice.one_of({1, 1, 2, 4})); left > 0; --left, range = 1 + (range - 1) / 2)
    steps.push_back({range, energy * dice.one_of({-2, -1, -0.25, -0.25, 0, 0.25, 1})});
  return steps;
}

/// Bonds some balls to their nearest neighbours among the next few. The two may lie at either end of the bond.
void draw_bonds(Dice& dice, ParticleSystem& system) {
  const BoxGeometry geometry = geometry_of(system.box);
  const std::vector<Particle>& balls = system.particles;
  const double share = dice.one_of({0.2, 1});
  for (std::size_t id = 0; id + 1 < balls.size(); ++id) {
    const auto later = std::span(balls).subspan(id + 1, std::min<std::size_t>(balls.size() - id - 1, 200));
    const auto distance_to = [&](const Particle& other) { return distance_between(balls[id], other, geometry); };
    const auto nearest = std::ranges::min_element(later, {}, distance_to);
    const double length = distance_to(*nearest);
    const Bond bond{static_cast<std::int32_t>(id), static_cast<std::int32_t>(&*nearest - balls.data()),
                    length * dice.one_of({0, 0.5, 0.9, 0.9, 1}), length * dice.one_of({1, 1.1, 1.1, 1.4})};
    if (dice.chance(share) && length < 2 * (balls[id].radius + nearest->radius) &&
        !bond_lengths_fault(bond.shortest, bond.longest) && !reach_fault(bond.longest, geometry))
      system.bonds.push_back(bond);
  }
}

void make_sticky(Dice& dice, RandomCase& drawn) {
  ParticleSystem& system = drawn.system;
  Conditions& conditions = system.conditions;
  const double speed = make_state(system).scales.rms_speed;
  const double energy = std::min(speed * speed, 4.0) * std::ranges::min(system.particles, {}, &Particle::mass).mass;
  if (dice.chance(0.7)) conditions.collisions.steps = draw_steps(dice, system, energy);
  if (dice.chance(0.3)) {
    // Every third ball becomes a species of its own, unless contact distances depend on the species.
    for (std::size_t id = 0; id < system.particles.size() && system.contacts.empty(); id += 3)
      system.particles[id].species = 3;
    for (const auto& [first, second] : {std::pair(0, 3), {3, 3}, {1, 0}}) {
      std::vector<PairMaterial>& pairs = conditions.materials.pairs;
      auto pair = std::ranges::find_if(pairs, [&, a = first, b = second](const PairMaterial& own) {
        return std::minmax(own.first, own.second) == std::minmax(a, b);
      });
      if (pair == pairs.end()) pair = pairs.insert(pair, {first, second});
      pair->material.steps = dice.chance(0.8) ? draw_steps(dice, system, energy) : std::vector<Step>();
    }
  }
  if (!has_sinks(conditions) && dice.chance(0.45)) draw_bonds(dice, system);
  if (dice.chance(0.3)) conditions.swap_rate = dice.one_of({3, 12, 40}) / drawn.t_end;
  drawn.description += fmt::format("; {} steps, {} bonds, the swap rate {}", conditions.collisions.steps.size(),
                                   system.bonds.size(), conditions.swap_rate);
  drawn.sticks = true;
}

/// The two distances between which a pair must be, by the conditions and the number of steps that it is stored inside.
std::pair<double, double> ends_of_band(const State& state, const Potentials& potentials, Index a, Index b, double radii,
                                       double& energy) {
  const std::vector<Step>& steps = potentials.between(state.species[a], state.species[b]);
  const std::size_t depth = state.epoch.bands ? (*state.epoch.bands)[state.band_of(a, b)].depth : 0;
  const double contact = radii * state.contact_factor(a, b);
  energy += depth > 0 ? steps.at(depth - 1).energy : 0;
  return {contact * (depth < steps.size() ? steps[depth].range : 1),
          depth > 0 ? contact * steps[depth - 1].range : never};
}

}  // namespace

RandomCase random_sticky(std::uint64_t seed, int particles, double events_each) {
  Dice dice(seed, 5);
  for (std::uint64_t base = seed;; base += 1'000'000'007) {
    const std::array draws{random_case, random_case, random_grains, random_flow};
    RandomCase drawn = draws[static_cast<std::size_t>(dice.between(0, 4))](base, particles, events_each);
    if (drawn.system.particles.empty()) continue;
    make_sticky(dice, drawn);
    try {
      validate(drawn.system);
      if (ends_in_good_time(drawn, events_each)) return drawn;
    } catch (const InputError&) {
      continue;  // A range is too long for the box.
    } catch (const RunError&) {
      continue;  // Growth or a flow has jammed the balls, or stretched a range too far.
    }
  }
}

double furthest_out_of_band(const State& state) {
  const BoxGeometry geometry = geometry_now(state);
  const Bounds walls = bounds_now(state);
  const Potentials potentials(state.conditions);
  std::map<std::pair<Index, Index>, std::pair<double, double>> bonds;
  for (const auto& [first, second, shortest, longest] : state.bonds)
    bonds[{std::max(first, second), std::min(first, second)}] = {shortest, longest};

  double furthest = -never;
  double energy = 0;
  std::vector<Particle> balls;
  for (Index id = 0; id < state.size(); ++id) {
    const Particle& ball = balls.emplace_back(is_absorbed(state.flight(id)) ? Particle() : particle_now(state, id));
    if (is_absorbed(state.flight(id))) continue;
    if (find_obstacle(ball.position, ball.radius, ball.species, geometry)) furthest = 1;
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
      const double gap = std::min(ball.position[axis] - walls.low[axis], walls.high[axis] - ball.position[axis]);
      if (geometry.walled[axis]) furthest = std::max(furthest, (ball.radius - gap) / (2 * ball.radius));
    }
    for (Index other = 0; other < id; ++other) {
      if (is_absorbed(state.flight(other))) continue;
      const auto bond = bonds.find({id, other});
      const auto [inner, outer] =
          bond != bonds.end() ? bond->second
                              : ends_of_band(state, potentials, id, other, ball.radius + balls[other].radius, energy);
      const double distance = distance_between(ball, balls[other], geometry);
      furthest = std::max({furthest, inner > 0 ? 1 - distance / inner : -1, distance / outer - 1});
    }
  }
  return std::abs(energy - state.tally.pair_energy.value()) > 1e-9 * (1 + std::abs(energy)) ? 1 : furthest;
}

}  // namespace carom::test
