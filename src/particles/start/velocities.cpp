#include "particles/start/velocities.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "numerics/exact_sum.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

Vec3 draw_normal_vector(std::uint64_t seed, std::size_t id, int dimensions) {
  RandomStream random(seed, Purpose::velocity, id);
  Vec3 vector{};
  for (int axis = 0; axis < dimensions; ++axis) vector[axis] = draw_normal(random);
  return vector;
}

/// The velocity of a group's centre of mass about the flow of `shear_rate`, along the axes where momentum is conserved.
Vec3 conserved_drift(const ParticleSystem& system, const std::vector<std::uint32_t>& group,
                     const std::array<bool, 3>& conserved, double shear_rate = 0) {
  double mass = 0;
  Vec3 momentum{};
  for (const std::uint32_t id : group) {
    const Particle& particle = system.particles[id];
    mass += particle.mass;
    momentum = momentum + (particle.velocity - flow_at(particle.position, system.box, shear_rate)) * particle.mass;
  }
  Vec3 drift{};
  for (int axis = 0; axis < 3; ++axis) drift[axis] = conserved[axis] ? momentum[axis] / mass : 0;
  return drift;
}

/// Removes the conserved components of a group's momentum, and scales its velocities to exactly `temperature`. Each
/// group gives up its share of the conserved degrees of freedom, so the temperature of the whole system is the weighted
/// mean of its groups' temperatures. A group of one particle keeps its momentum, since it could not move otherwise.
void fix_temperature(ParticleSystem& system, const std::vector<std::uint32_t>& group, double temperature) {
  const Box& box = system.box;
  const auto group_size = static_cast<double>(group.size());
  const auto system_size = static_cast<double>(system.particles.size());

  const auto conserved = conserved_axes(box, system.conditions, has_scatterers(system.obstacles, system.box));
  const auto conserved_count = static_cast<int>(std::ranges::count(conserved, true));

  Vec3 drift{};
  double freedoms = group_size * box.dimensions;
  if (group.size() > 1) {
    drift = conserved_drift(system, group, conserved);
    freedoms -= conserved_count * group_size / system_size;
  } else if (system_size == 1 && conserved_count < box.dimensions) {
    // Only the motion that is not conserved counts towards the temperature.
    Particle& particle = system.particles.front();
    Vec3 counted{};
    for (int axis = 0; axis < 3; ++axis) counted[axis] = conserved[axis] ? 0 : particle.velocity[axis];
    freedoms -= conserved_count;
    particle.velocity = particle.velocity * std::sqrt(freedoms * temperature / (particle.mass * squared_norm(counted)));
    return;
  }

  ExactSum twice_energy;
  for (const std::uint32_t id : group) {
    Particle& particle = system.particles[id];
    particle.velocity = particle.velocity - drift;
    twice_energy.add(particle.mass * squared_norm(particle.velocity));
  }
  const double scale = std::sqrt(freedoms * temperature / twice_energy.value());
  for (const std::uint32_t id : group) system.particles[id].velocity = system.particles[id].velocity * scale;
}

}  // namespace

void draw_velocities(ParticleSystem& system, const std::vector<SpeciesRecipe>& species, std::uint64_t seed) {
  std::map<double, std::vector<std::uint32_t>> by_temperature;
  for (std::size_t id = 0; id < system.particles.size(); ++id) {
    Particle& particle = system.particles[id];
    const Agitation& agitation = species[particle.species].agitation;
    if (agitation.kind == Agitation::Kind::given) continue;
    if (agitation.value == 0) {
      particle.velocity = {};
      continue;
    }
    const Vec3 normal = draw_normal_vector(seed, id, system.box.dimensions);
    if (agitation.kind == Agitation::Kind::speed) {
      particle.velocity = normal * (agitation.value / std::sqrt(squared_norm(normal)));
    } else {
      particle.velocity = normal * (1 / std::sqrt(particle.mass));
      by_temperature[agitation.value].push_back(static_cast<std::uint32_t>(id));
    }
  }
  for (const auto& [temperature, group] : by_temperature) fix_temperature(system, group, temperature);
  for (Particle& particle : system.particles) {
    const SpeciesRecipe& kind = species[particle.species];
    particle.velocity = particle.velocity + kind.drift;
    // A ball whose place and velocity are both given keeps that velocity.
    if (system.conditions.shear_rate != 0 && (kind.count > 0 || kind.draws_velocities()))
      particle.velocity = particle.velocity + flow_at(particle.position, system.box, system.conditions.shear_rate);
  }
}

double temperature_of(const ParticleSystem& system) {
  const auto conserved = conserved_axes(system.box, system.conditions, has_scatterers(system.obstacles, system.box));
  std::vector<std::uint32_t> all_ids(system.particles.size());
  std::iota(all_ids.begin(), all_ids.end(), 0U);
  const double rate = system.conditions.shear_rate;
  const Vec3 drift = conserved_drift(system, all_ids, conserved, rate);
  double twice_energy = 0;
  for (const Particle& particle : system.particles) {
    twice_energy +=
        particle.mass * squared_norm(particle.velocity - flow_at(particle.position, system.box, rate) - drift);
  }
  const auto freedoms = std::ssize(all_ids) * system.box.dimensions - std::ranges::count(conserved, true);
  return freedoms > 0 ? twice_energy / static_cast<double>(freedoms) : 0;
}

}  // namespace carom
