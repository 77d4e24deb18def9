#include "particles/state/conditions_archive.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace carom {
namespace {

void transfer_viscoelastic(Archive& archive, std::optional<Viscoelastic>& given) {
  if (archive.is_there(given)) archive(given->restitution, given->speed);
}

void transfer_material(Archive& archive, Material& material) {
  archive(material.restitution, material.friction, material.tangential_restitution, material.extra_speed);
  transfer_viscoelastic(archive, material.viscoelastic);
}

void transfer_materials(Archive& archive, Materials& materials) {
  // A material takes at least a byte for each of its five coefficients.
  materials.pairs.resize(archive.count(materials.pairs.size(), 13));
  for (auto& [first, second, material] : materials.pairs) {
    archive(first, second);
    transfer_material(archive, material);
  }
  for (Material& material : materials.walls) transfer_material(archive, material);
  materials.obstacles.resize(archive.count(materials.obstacles.size(), 21));
  for (auto& [first, count, material] : materials.obstacles) {
    archive(first, count);
    transfer_material(archive, material);
  }
}

void transfer_grain_settings(Archive& archive, Collisions& collisions) {
  archive(collisions.friction, collisions.tangential_restitution, collisions.extra_speed, collisions.wall_friction,
          collisions.wall_tangential_restitution);
  transfer_viscoelastic(archive, collisions.viscoelastic);
  transfer_viscoelastic(archive, collisions.wall_viscoelastic);
  if (archive.is_there(collisions.sleep))
    archive(collisions.sleep->speed, collisions.sleep->time, collisions.sleep->wake_speed);
}

void transfer_steps(Archive& archive, std::vector<Step>& steps) {
  steps.resize(archive.count(steps.size(), sizeof(Step)));
  for (auto& [range, energy] : steps) archive(range, energy);
}

void transfer_roles(Archive& archive, std::vector<ObstacleRole>& roles) {
  roles.resize(archive.count(roles.size(), 2 * sizeof(std::size_t)));
  for (auto& [first, count, active, absorbs, temperature, species] : roles)
    archive(first, count, active, absorbs, temperature, species);
}

void transfer_sources(Archive& archive, std::vector<ParticleSource>& sources) {
  sources.resize(archive.count(sources.size(), 2 * sizeof(Vec3)));
  for (ParticleSource& source : sources) {
    archive(source.species, source.from, source.to, source.is_round, source.rate, source.recycles, source.radii,
            source.mass, source.density, source.velocity, source.temperature, source.speed);
  }
}

}  // namespace

void transfer_wall(Archive& archive, Wall& wall) { archive(wall.temperature, wall.amplitude, wall.frequency); }

void transfer_conditions(Archive& archive, Conditions& conditions) {
  archive.section("conditions", 5, [&](std::uint32_t version) {
    auto& [collisions, thermostat, walls, materials, drag, shear_rate, obstacles, sources, swap_rate] = conditions;
    archive(collisions.restitution, collisions.wall_restitution, collisions.collapse_time, thermostat.kind,
            thermostat.temperature, thermostat.rate);
    for (Wall& wall : walls) transfer_wall(archive, wall);
    if (version >= 2) archive(collisions.elastic_speed);
    if (version < 3) return;
    transfer_grain_settings(archive, collisions);
    transfer_materials(archive, materials);
    archive(drag);
    if (version < 4) return;
    archive(shear_rate);
    for (Wall& wall : walls) archive(wall.velocity, wall.pressure, wall.absorbs);
    transfer_roles(archive, obstacles);
    transfer_sources(archive, sources);
    if (version < 5) return;
    archive(swap_rate);
    transfer_steps(archive, collisions.steps);
    for (PairMaterial& pair : materials.pairs) {
      if (archive.is_there(pair.material.steps)) transfer_steps(archive, *pair.material.steps);
    }
  });
}

}  // namespace carom
