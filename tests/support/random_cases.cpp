#include "support/random_cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "carom/core/error.hpp"
#include "particles/measure/sums.hpp"
#include "particles/protocol/epochs.hpp"
#include "particles/protocol/growth.hpp"
#include "particles/start/recipe.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"
#include "support/dice.hpp"

namespace carom::test {
namespace {

Box draw_boundaries(Dice& dice) {
  Box box{.dimensions = dice.chance(0.5) ? 2 : 3};
  const double walled = dice.one_of({0, 0.5, 1});
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!dice.chance(walled)) continue;
    box.boundary[axis] = Boundary::walls;
    if (dice.chance(0.35)) box.gravity[axis] = dice.one_of({-1, -0.25, 0.5, -4});
  }
  return box;
}

/// A square or cubic lattice. With a spacing of 1 the balls touch, and the block has room around it.
ParticleSystem draw_ties(Dice& dice, int particles) {
  ParticleSystem system{.box = draw_boundaries(dice)};
  const int dimensions = system.box.dimensions;
  const int side = std::max(static_cast<int>(std::pow(particles, 1.0 / dimensions)), 1);
  const double spacing = dice.one_of({1, 1.125, 1.25, 1.5, 2});
  for (int axis = 0; axis < dimensions; ++axis)
    system.box.size[axis] = std::max(side * spacing + (spacing == 1 ? 3 : 0), 2.0);
  const double heavy = dice.one_of({1, 1, 3});
  for (int site = 0; site < (dimensions == 2 ? side * side : side * side * side); ++site) {
    Particle particle{.mass = dice.chance(0.5) ? heavy : 1};
    for (int axis = 0, rest = site; axis < dimensions; ++axis, rest /= side) {
      particle.position[axis] = (rest % side + 0.5) * spacing;
      particle.velocity[axis] = dice.one_of({-1, 0, 1});
    }
    system.particles.push_back(particle);
  }
  return system;
}

void draw_obstacles(Dice& dice, ParticleSystem& system, double unit, int particles) {
  const Box& box = system.box;
  const auto point = [&] {
    Vec3 drawn{};
    for (int axis = 0; axis < box.dimensions; ++axis) drawn[axis] = dice.between(0, box.size[axis]);
    return drawn;
  };
  const double longest = narrowest_gap(box, {});
  for (auto left = static_cast<int>(dice.log_between(1, 3 + particles / 8.0)); left > 0; --left) {
    const Vec3 place = point();
    if (box.dimensions == 3 || dice.chance(0.5)) {
      system.obstacles.emplace_back(FixedBall{place, std::min(unit * dice.one_of({0, 0.2, 0.5, 1.5}), 0.4 * longest)});
    } else {
      const double length = std::min(unit * dice.log_between(0.5, 10), longest);
      system.obstacles.emplace_back(
          Segment{place, place + Vec3{dice.one_of({0, 1, 0.7, -0.3}), dice.one_of({0.2, -0.6, 1}), 0} * length});
    }
  }
  Plane slope;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    slope.point[axis] = 0.1 * box.size[axis];
    slope.normal[axis] = is_walled(box, axis) ? dice.between(0.2, 1) : 0;
  }
  if (slope.normal != Vec3{} && dice.chance(0.5)) system.obstacles.emplace_back(slope);
}

Conditions draw_conditions(Dice& dice, const Box& box, double unit) {
  Conditions conditions;
  if (dice.chance(0.5)) {
    conditions.collisions = {dice.one_of({0, 0.3, 0.9, 1}), dice.one_of({0, 0.5, 1})};
    const double guard = dice.between(0, 1);
    if (guard < 0.35) conditions.collisions.collapse_time = unit * dice.one_of({0.01, 0.1});
    if (guard > 0.65) conditions.collisions.elastic_speed = dice.one_of({0.03, 0.3});
  }
  if (dice.chance(0.3)) {
    conditions.thermostat = {dice.chance(0.6) ? Thermostat::Kind::andersen : Thermostat::Kind::rescale,
                             dice.one_of({0.5, 2}), dice.log_between(0.1, 3) / unit};
  }
  for (int wall = 0; wall < 2 * box.dimensions; ++wall) {
    if (!is_walled(box, wall / 2)) continue;
    if (dice.chance(0.2)) {
      conditions.walls[wall].temperature = dice.one_of({0.1, 3});
    } else if (dice.chance(0.25)) {
      const double amplitude = std::min(0.01 * box.size[wall / 2], 0.3 * unit);
      conditions.walls[wall] = {.amplitude = dice.one_of({-1, 1}) * amplitude,
                                .frequency = dice.log_between(0.2, 3) / unit};
    }
  }
  return conditions;
}

void draw_extras(Dice& dice, StartRecipe& recipe, double unit) {
  SpeciesRecipe& kind = recipe.species.front();
  if (dice.chance(0.3)) {
    for (std::size_t member = 0; member < kind.count; ++member)
      kind.radii.push_back(kind.radius * dice.between(0.5, 1));
  }
  if (dice.chance(0.3)) {
    const auto last = static_cast<std::int32_t>(recipe.species.size() - 1);
    recipe.given.contacts.push_back(
        {0, last, (kind.radius + recipe.species.back().radius) * dice.one_of({0, 0.6, 1.2})});
  }
  if (dice.chance(0.5)) draw_obstacles(dice, recipe.given, unit, static_cast<int>(kind.count));
  recipe.given.conditions = draw_conditions(dice, recipe.given.box, unit);
  for (SpeciesRecipe& each : recipe.species) each.placement = Placement::random;
}

ParticleSystem draw_fluid(Dice& dice, int particles, std::uint64_t seed) {
  StartRecipe recipe{.given = {.box = draw_boundaries(dice), .seed = seed}};
  Box& box = recipe.given.box;
  const int dimensions = box.dimensions;
  const double unit = dice.one_of({1, 1, 1, 1e-3, 37.3});
  for (double& component : box.gravity) component /= unit;

  recipe.species.push_back({.count = static_cast<std::size_t>(particles), .radius = 0.5 * unit});
  if (dice.chance(0.5)) {
    const double ratio = dice.one_of({1, 1.4, 2, 5, 20});
    const double share = dice.between(0.1, 0.5) / std::pow(ratio, dimensions - 1);
    recipe.species.push_back({.count = static_cast<std::size_t>(std::ceil(particles * share)),
                              .radius = 0.5 * unit * ratio,
                              .mass = dice.log_between(1e-2, 1e3)});
  }
  if (dice.chance(0.2)) {
    recipe.species.front().agitation.value = dice.one_of({0, 1e-4});
    recipe.species.push_back({.count = 2, .radius = 0.5 * unit, .agitation = {Agitation::Kind::speed, 50}});
  }

  double filled = 0;
  double largest = 0;
  for (const SpeciesRecipe& kind : recipe.species) {
    filled += static_cast<double>(kind.count) * ball_volume(kind.radius, dimensions);
    largest = std::max(largest, kind.radius);
  }
  const double fraction =
      dice.one_of({0.02, 0.1, 0.25, 0.35, 0.45}) * (dimensions == 2 ? 1.5 : 1) * (seed % 2 == 1 ? 0.6 : 1);
  for (int axis = 0; axis < dimensions; ++axis) box.size[axis] = dice.log_between(0.6, 1.6);
  box.size = box.size * std::pow(filled / fraction / volume_of(box.size, dimensions), 1.0 / dimensions);
  if (dice.chance(0.2)) {
    const double thin = 2 * largest * dice.one_of({1.3, 2, 2, 2.7});
    box.size[1] *= box.size[0] / thin;
    box.size[0] = thin;
  }
  if (dice.chance(0.2)) {
    for (SpeciesRecipe& kind : recipe.species) kind.region = Cuboid{{}, box.size};
    box.size = box.size * dice.one_of({2, 5, 100});
  }
  if (seed % 2 == 1) draw_extras(dice, recipe, unit);
  recipe.means.threads = 1;
  return make_start(recipe);
}

/// From the nearest image, and negative inside.
double distance_to(const Obstacle& obstacle, const Vec3& position, const Box& box) {
  const BoxGeometry geometry = geometry_of(box);
  const auto length = [](const Vec3& vector) { return std::sqrt(squared_norm(vector)); };
  if (const auto* plane = std::get_if<Plane>(&obstacle))
    return dot(position - plane->point, plane->normal) / length(plane->normal);
  if (const auto* ball = std::get_if<FixedBall>(&obstacle))
    return length(nearest_image(position - ball->center, geometry)) - ball->radius;
  const auto& [from, to] = std::get<Segment>(obstacle);
  const Vec3 half = (to - from) * 0.5;
  const Vec3 offset = nearest_image(position - (from + half), geometry);
  return length(offset - half * std::clamp(dot(offset, half) / squared_norm(half), -1.0, 1.0));
}

}  // namespace

RandomCase random_case(std::uint64_t seed, int particles, double events_each) {
  Dice dice(seed, 0);
  const bool ties = dice.chance(0.3);
  ParticleSystem system;
  while (system.particles.empty()) {
    try {
      system = ties ? draw_ties(dice, particles) : draw_fluid(dice, particles, seed);
      if (ties && seed % 2 == 1) system.conditions = draw_conditions(dice, system.box, 1);
      validate(system);
    } catch (const InputError&) {
      system = {};  // These balls do not fit in this box: draw others.
    }
  }

  // In a nearly empty box the mean free time says nothing of a dense drop.
  const Scales scales = make_state(system).scales;
  const double free_time =
      std::min(scales.free_time, scales.rms_speed > 0 ? 8 * scales.mean_radius / scales.rms_speed : 1);
  const Box& box = system.box;
  const std::string description =
      fmt::format("{} particles{} in {} with {} periodic axes, gravity {}, radii {} to {}", system.particles.size(),
                  ties ? " with ties" : "", format_vector(box.size, box.dimensions), periodic_axis_count(box),
                  format_vector(box.gravity, box.dimensions), scales.smallest_radius, scales.largest_radius);
  const double t_end = events_each * free_time;
  const bool has_room = narrowest_gap(box, system.conditions) > 2.5 * scales.largest_radius;
  const double growth = seed % 2 == 1 && has_room && dice.chance(0.35) ? dice.one_of({-0.2, ties ? -0.01 : 0.1}) : 0;
  return {std::move(system), t_end, {growth / t_end, dice.one_of({0.6, 2}) * t_end}, description};
}

State RandomCase::start() const {
  State state = make_state(system);
  state.epoch.fluxes = static_cast<Fluxes>(system.particles.size() % 3);
  if (growth.rate == 0 && pair_rule == &smooth_rule) return state;
  OneThread thread;
  if (pair_rule != &smooth_rule) set_pair_rule(state, *pair_rule);
  if (growth.rate != 0) start_growth(state, growth, sum_particles(state, thread).temperature.value_or(0));
  begin_epoch(state, thread);
  return state;
}

Tuning random_tuning(std::uint64_t seed, std::size_t particles) {
  Dice dice(seed, 1);
  return {.particles_per_tile = static_cast<double>(particles) / dice.log_between(1, 300),
          .window_events = dice.log_between(0.05, 5),
          .undone_share = dice.one_of({0.02, 0.02, 10}),
          .neighbours = dice.one_of({13, 13, 3, 7, 90}),
          .widenings_per_rebuild = dice.log_between(0.01, 3),
          .log_entries = dice.one_of({8, 8, 8, 0.3}),
          .fewest_particles = 0,
          .dilute_path = never};
}

Outcome::Outcome(const State& state)
    : state_hash(hash_particles(state, *make_workers(1))),
      collisions(state.tally.collisions),
      wall_collisions(state.tally.wall_collisions),
      guarded_collisions(state.tally.guarded_collisions),
      kicks(state.tally.kicks),
      absorbed(state.tally.absorbed),
      inserted(state.turnover.inserted),
      step_events(state.tally.step_events),
      swaps(state.swaps.accepted),
      impulses{state.tally.obstacle_impulse.value(), state.tally.pair_energy.value(),
               state.tally.timed_pair_energy.value()} {
  for (const ExactSum& sum : state.tally.virial) impulses.push_back(sum.value());
  for (const ExactSum& sum : state.tally.twist) impulses.push_back(sum.value());
  for (const ExactSum& sum : state.tally.wall_impulse) impulses.push_back(sum.value());
  for (const ExactSum& sum : state.tally.wall_heat) impulses.push_back(sum.value());
  for (const ExactSum& sum : state.tally.fluxes.momentum) impulses.push_back(sum.value());
  for (const ExactSum& sum : state.tally.fluxes.energy) impulses.push_back(sum.value());
  for (const auto& [x, y, z] : state.tally.obstacle_momentum)
    impulses.insert(impulses.end(), {x.value(), y.value(), z.value()});
  for (const double coefficient : state.tally.energy.coefficients()) impulses.push_back(coefficient);
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << fmt::format("{:016x} after {} + {} events, with the impulses {}", outcome.state_hash,
                               outcome.collisions, outcome.wall_collisions, fmt::join(outcome.impulses, " "));
}

double deepest_overlap(const std::vector<Particle>& particles, const ParticleSystem& system) {
  const Box& box = system.box;
  const ContactTable contacts(system);
  double deepest = -never;
  for (std::size_t id = 0; id < particles.size(); ++id) {
    const Particle& particle = particles[id];
    for (int axis = 0; axis < box.dimensions; ++axis) {
      const auto stroke = [&](int side) { return std::abs(system.conditions.walls[2 * axis + side].amplitude); };
      const double to_wall =
          std::min(particle.position[axis] + stroke(0), box.size[axis] + stroke(1) - particle.position[axis]);
      if (is_walled(box, axis)) deepest = std::max(deepest, (particle.radius - to_wall) / (2 * particle.radius));
    }
    for (const Obstacle& obstacle : system.obstacles) {
      deepest =
          std::max(deepest, (particle.radius - distance_to(obstacle, particle.position, box)) / (2 * particle.radius));
    }
    for (std::size_t other = 0; other < id; ++other) {
      double squared = 0;
      for (int axis = 0; axis < box.dimensions; ++axis) {
        double distance = std::abs(particle.position[axis] - particles[other].position[axis]);
        if (axis == 0 && box.tilt != 0) {
          const double across = std::round((particle.position[1] - particles[other].position[1]) / box.size[1]);
          distance = std::abs(
              std::remainder(particle.position[0] - particles[other].position[0] - across * box.tilt, box.size[0]));
        }
        if (is_periodic(box, axis)) distance = std::min(distance, box.size[axis] - distance);
        squared += distance * distance;
      }
      const double contact =
          (particle.radius + particles[other].radius) * contacts.factor(particle.species, particles[other].species);
      deepest = std::max(deepest, 1 - std::sqrt(squared) / contact);
    }
  }
  return deepest;
}

}  // namespace carom::test
