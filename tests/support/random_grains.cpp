#include "support/random_grains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "particles/start/recipe.hpp"
#include "particles/state/geometry.hpp"
#include "support/dice.hpp"

namespace carom::test {
namespace {

Material draw_material(Dice& dice, bool may_be_rough) {
  Material material;
  if (dice.chance(0.3)) {
    material.viscoelastic = {dice.one_of({0.5, 0.9}), dice.one_of({0.1, 1})};
  } else if (dice.chance(0.6)) {
    material.restitution = dice.one_of({0.2, 0.8, 1});
  }
  if (may_be_rough && dice.chance(0.6)) material.friction = dice.one_of({0, 0.1, 0.5, 3});
  if (may_be_rough && dice.chance(0.6)) material.tangential_restitution = dice.one_of({-1, -0.5, 0.4, 1, 1});
  return material;
}

void draw_spins(Dice& dice, ParticleSystem& system) {
  for (const Particle& particle : system.particles) {
    Vec3& spin = system.angular_velocities.emplace_back();
    for (int axis = system.box.dimensions == 2 ? 2 : 0; axis < 3; ++axis)
      spin[axis] = dice.one_of({-1, 0, 0.3, 1}) / particle.radius;
  }
}

void draw_materials(Dice& dice, ParticleSystem& system) {
  const bool may_be_rough = dice.chance(0.75);
  Collisions& usual = system.conditions.collisions;
  const Material of_pairs = draw_material(dice, may_be_rough);
  usual.viscoelastic = of_pairs.viscoelastic;
  usual.friction = of_pairs.friction;
  usual.tangential_restitution = of_pairs.tangential_restitution;
  const Material of_walls = draw_material(dice, may_be_rough);
  usual.wall_viscoelastic = of_walls.viscoelastic;
  usual.wall_friction = of_walls.friction;
  usual.wall_tangential_restitution = of_walls.tangential_restitution;

  auto& [pairs, walls, obstacles] = system.conditions.materials;
  if (dice.chance(0.5)) {
    for (std::size_t id = 0; id < system.particles.size() && system.contacts.empty(); id += 3)
      system.particles[id].species = 1;
    pairs = {{0, 1, draw_material(dice, may_be_rough)}, {1, 1, draw_material(dice, may_be_rough)}};
  }
  for (int wall = 0; wall < wall_count; ++wall) {
    if (is_walled(system.box, axis_of(wall)) && system.conditions.walls[wall].temperature == 0 && dice.chance(0.4))
      walls[wall] = draw_material(dice, may_be_rough);
  }
  for (std::size_t first = 0; first < system.obstacles.size(); first += 2)
    obstacles.push_back({first, 1, draw_material(dice, may_be_rough)});
  if (dice.chance(0.4)) system.inertia = {dice.one_of({0.1, 1}), 2.0 / 3};
  if (may_be_rough && dice.chance(0.5)) draw_spins(dice, system);
}

}  // namespace

RandomCase random_grains(std::uint64_t seed, int particles, double events_each) {
  RandomCase drawn = random_case(seed, particles, events_each);
  Dice dice(seed, 2);
  draw_materials(dice, drawn.system);
  Conditions& conditions = drawn.system.conditions;
  if (dice.chance(0.2)) conditions.collisions.extra_speed = dice.one_of({0.01, 0.05});
  if (drawn.system.box.gravity == Vec3{} && dice.chance(0.5)) conditions.drag = dice.one_of({0.3, 4}) / drawn.t_end;
  if (dice.chance(0.2)) conditions.thermostat = {Thermostat::Kind::langevin, 1, dice.one_of({0.3, 1}) / drawn.t_end};
  return drawn;
}

RandomCase random_bed(std::uint64_t seed, int particles) {
  Dice dice(seed, 3);
  const double unit = dice.one_of({1, 1, 1e-3});
  StartRecipe recipe{.given = {.box = {.dimensions = dice.chance(0.6) ? 2 : 3}, .seed = seed}};
  Box& box = recipe.given.box;
  const int upright = box.dimensions - 1;
  const double width = unit * std::max(std::pow(particles / 1.5, 1.0 / upright), dice.one_of({1.7, 4}));
  for (int axis = 0; axis < upright; ++axis) {
    box.size[axis] = width;
    box.boundary[axis] = dice.chance(0.5) ? Boundary::walls : Boundary::periodic;
  }
  box.size[upright] = 25 * unit;
  box.boundary[upright] = Boundary::walls;
  box.gravity[upright] = -1 / unit;
  if (is_walled(box, 0) && dice.chance(0.3)) box.gravity[0] = 0.2 / unit;

  Cuboid low{{}, box.size};
  low.to[upright] = 5 * unit;
  recipe.species.push_back({.count = static_cast<std::size_t>(particles), .radius = 0.5 * unit, .region = low});
  for (int ball = 0; ball < particles; ++ball) recipe.species[0].radii.push_back(unit * dice.between(0.35, 0.5));
  Cuboid high{{}, box.size};
  high.from[upright] = 12 * unit;
  recipe.species.push_back(
      {.count = 1 + static_cast<std::size_t>(particles) / 20, .radius = 0.8 * unit, .mass = 3, .region = high});
  for (int peg = 0; peg < 3 && width > 3 * unit && dice.chance(0.5); ++peg)
    recipe.given.obstacles.emplace_back(FixedBall{{dice.between(0, width), dice.between(0, unit), 0}, 0.4 * unit});
  recipe.means.threads = 1;

  RandomCase drawn{.system = make_start(recipe), .t_end = 8 * unit};
  draw_materials(dice, drawn.system);
  Conditions& conditions = drawn.system.conditions;
  conditions.collisions.restitution = conditions.collisions.wall_restitution = 0.3;
  conditions.collisions.elastic_speed = 0.1;
  conditions.collisions.sleep = dice.chance(0.5) ? Sleep{} : Sleep{0.5, 0.3 * unit, dice.one_of({0.2, 1})};
  if (is_walled(box, 0) && dice.chance(0.3)) conditions.walls[0] = {.amplitude = -0.02 * unit, .frequency = 1 / unit};
  drawn.description = fmt::format("a bed of {} in {} dimensions, {} wide", particles, box.dimensions, width);
  return drawn;
}

}  // namespace carom::test
