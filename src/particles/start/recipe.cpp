#include "particles/start/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "particles/geometry.hpp"
#include "particles/start/placement.hpp"
#include "particles/start/velocities.hpp"
#include "particles/validation.hpp"

namespace carom {
namespace {

/// Appends the placed particles. Those that were given come in the order of their species, and keep their names.
void add_placed_particles(ParticleSystem& system, const std::vector<SpeciesRecipe>& species, std::uint64_t seed) {
  if (std::ranges::all_of(species, [](const SpeciesRecipe& kind) { return kind.count == 0; })) return;
  const std::vector<std::vector<Vec3>> positions = place_species(system, species, seed);

  const std::vector<Particle> given = std::move(system.particles);
  system.particles = {};
  std::size_t total = given.size();
  for (const SpeciesRecipe& kind : species) total += kind.count;
  system.particles.reserve(total);

  struct Run {
    std::size_t first;
    std::optional<std::size_t> first_given;
    std::string origin;
  };
  std::vector<Run> runs;
  std::size_t next_given = 0;
  for (std::int32_t index = 0; std::cmp_less(index, species.size()); ++index) {
    const SpeciesRecipe& kind = species[index];
    runs.push_back({system.particles.size(), kind.count == 0 ? std::optional(next_given) : std::nullopt, kind.origin});
    for (; next_given < given.size() && given[next_given].species == index; ++next_given) {
      system.particles.push_back(given[next_given]);
    }
    for (const Vec3& position : positions[index]) {
      system.particles.push_back({.position = position, .radius = kind.radius, .mass = kind.mass, .species = index});
    }
  }
  system.describe = [runs, describe_given = std::move(system.describe)](std::size_t index) {
    const Run& run = *std::prev(std::ranges::upper_bound(runs, index, {}, &Run::first));
    return run.first_given && describe_given ? describe_given(*run.first_given + index - run.first) : run.origin;
  };
}

void replicate(ParticleSystem& system, const std::array<std::int64_t, 3>& copies) {
  const std::size_t count = system.particles.size();
  const std::int64_t total = copies[0] * copies[1] * copies[2];
  if (total == 1) return;
  system.particles.reserve(count * static_cast<std::size_t>(total));
  for (std::int64_t copy = 1; copy < total; ++copy) {
    const std::array place{copy % copies[0], copy / copies[0] % copies[1], copy / copies[0] / copies[1]};
    for (std::size_t index = 0; index < count; ++index) {
      Particle particle = system.particles[index];
      for (int axis = 0; axis < 3; ++axis)
        particle.position[axis] += static_cast<double>(place[axis]) * system.box.size[axis];
      system.particles.push_back(particle);
    }
  }
  for (int axis = 0; axis < 3; ++axis) system.box.size[axis] *= static_cast<double>(copies[axis]);
  if (system.describe) {
    system.describe = [count, original = std::move(system.describe)](std::size_t index) {
      return original(index % count);
    };
  }
}

}  // namespace

double StartRecipe::particle_count() const {
  auto count = static_cast<double>(given.particles.size());
  for (const SpeciesRecipe& kind : species) count += static_cast<double>(kind.count);
  for (const std::int64_t along_axis : copies) count *= static_cast<double>(along_axis);
  return count;
}

ParticleSystem make_start(StartRecipe recipe) {
  ParticleSystem system = std::move(recipe.given);
  validate_box(system.box);
  validate_each_particle(system);
  add_placed_particles(system, recipe.species, recipe.seed);
  replicate(system, recipe.copies);
  draw_velocities(system, recipe.species, recipe.seed);
  return system;
}

}  // namespace carom
