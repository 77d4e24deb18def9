#include "particles/start/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "collide/shapes.hpp"
#include "numerics/exact_sum.hpp"
#include "particles/start/molecules.hpp"
#include "particles/start/placement.hpp"
#include "particles/start/regrow.hpp"
#include "particles/start/velocities.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// Adds the placed particles to `recipe.given`, species by species. The given particles must be in the order of their
/// species already, and keep their names in error messages. If `positions` is empty, the new particles are all put at
/// the origin.
void add_placed_particles(StartRecipe& recipe, const std::vector<std::vector<Vec3>>& positions) {
  ParticleSystem& system = recipe.given;
  const std::vector<SpeciesRecipe>& species = recipe.species;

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
    for (std::size_t ordinal = 0; ordinal < kind.count; ++ordinal) {
      const double radius = kind.radius_of(ordinal);
      system.particles.push_back({.position = positions.empty() ? Vec3{} : positions[index][ordinal],
                                  .radius = radius,
                                  .mass = kind.mass_at(radius, system.box.dimensions),
                                  .species = index});
    }
  }
  system.describe = [runs, describe_given = std::move(system.describe)](std::size_t index) {
    const Run& run = *std::prev(std::ranges::upper_bound(runs, index, {}, &Run::first));
    return run.first_given && describe_given ? describe_given(*run.first_given + index - run.first) : run.origin;
  };
}

/// Each of the `rows` of copies is shifted against the one below, so some balls have left the whole box along x.
void tilt_copies(ParticleSystem& system, std::int64_t rows) {
  system.box.tilt = std::remainder(system.box.tilt * static_cast<double>(rows), system.box.size[0]);
  const BoxGeometry geometry = geometry_of(system.box);
  for (Particle& particle : system.particles) wrap_into_box(particle.position, particle.image, geometry);
}

void replicate(ParticleSystem& system, const std::array<std::int64_t, 3>& copies) {
  const std::size_t count = system.particles.size();
  const std::int64_t total = copies[0] * copies[1] * copies[2];
  if (total == 1) return;
  replicate_bonds(system, copies);
  system.particles.reserve(count * static_cast<std::size_t>(total));
  const std::vector<Obstacle> obstacles = system.obstacles;
  for (std::int64_t copy = 1; copy < total; ++copy) {
    const std::array place = indices_of_copy(copy, copies);
    Vec3 offset{};
    for (int axis = 0; axis < 3; ++axis) offset[axis] = static_cast<double>(place[axis]) * system.box.size[axis];
    offset[0] += static_cast<double>(place[1]) * system.box.tilt;
    for (std::size_t index = 0; index < count; ++index) {
      Particle particle = system.particles[index];
      particle.position = particle.position + offset;
      system.particles.push_back(particle);
    }
    for (const Obstacle& obstacle : obstacles) {
      if (!std::holds_alternative<Plane>(obstacle)) system.obstacles.push_back(moved_by(obstacle, offset));
    }
  }
  std::vector<Vec3>& spins = system.angular_velocities;
  spins.resize(spins.size() * static_cast<std::size_t>(total));
  for (std::size_t index = count; index < spins.size(); ++index) spins[index] = spins[index - count];
  for (int axis = 0; axis < 3; ++axis) system.box.size[axis] *= static_cast<double>(copies[axis]);
  if (system.box.tilt != 0) tilt_copies(system, copies[1]);
  if (system.describe) {
    system.describe = [count, original = std::move(system.describe)](std::size_t index) {
      return original(index % count);
    };
  }
}

bool turns(const SpeciesRecipe& kind) { return kind.spin.value_or(Vec3{}) != Vec3{}; }

void give_spins(ParticleSystem& system, const std::vector<SpeciesRecipe>& species) {
  std::vector<Vec3>& spins = system.angular_velocities;
  if (std::ranges::any_of(species, turns)) spins.resize(system.particles.size());
  for (std::size_t id = 0; id < spins.size(); ++id)
    spins[id] = species[system.particles[id].species].spin.value_or(spins[id]);
}

ParticleSystem set_in_motion(StartRecipe recipe) {
  ParticleSystem system = std::move(recipe.given);
  system.bonds = std::move(recipe.bonds);
  replicate(system, recipe.copies);
  if (recipe.places_any() || recipe.copy_count() > 1) join_images(system);
  if (system.particles.empty()) return system;
  draw_velocities(system, recipe.species, system.seed);
  give_spins(system, recipe.species);
  return system;
}

}  // namespace

double SpeciesRecipe::mass_at(double own_radius, int dimensions) const {
  return density ? *density * ball_volume(own_radius, dimensions) : mass;
}

double SpeciesRecipe::volume(int dimensions) const {
  if (radii.empty()) return static_cast<double>(count) * ball_volume(radius, dimensions);
  ExactSum sum;
  for (const double each : radii) sum.add(ball_volume(each, dimensions));
  return sum.value();
}

double StartRecipe::particle_count() const {
  auto count = static_cast<double>(given.particles.size());
  for (const SpeciesRecipe& kind : species) count += static_cast<double>(kind.count);
  return count * copy_count();
}

double StartRecipe::copy_count() const {
  return static_cast<double>(copies[0]) * static_cast<double>(copies[1]) * static_cast<double>(copies[2]);
}

Box StartRecipe::whole_box() const {
  Box box = given.box;
  for (int axis = 0; axis < 3; ++axis) box.size[axis] *= static_cast<double>(copies[axis]);
  return box;
}

double StartRecipe::filled_volume() const {
  ExactSum filled;
  for (const Particle& particle : given.particles)
    filled.add(ball_volume(std::abs(particle.radius), given.box.dimensions));
  for (const SpeciesRecipe& kind : species) filled.add(kind.volume(given.box.dimensions));
  return filled.value();
}

double StartRecipe::packing_fraction() const {
  return filled_volume() / (volume_of(given.box.size, given.box.dimensions) * open_share);
}

bool StartRecipe::has_vessels() const {
  return std::ranges::any_of(given.obstacles, [](const Obstacle& own) {
    return is_container(own) || std::holds_alternative<Cylinder>(own) || std::holds_alternative<Mesh>(own);
  });
}

double StartRecipe::mean_inverse_mass() const {
  double sum = 0;
  if (particle_count() == 0) {
    for (const SpeciesRecipe& kind : species) sum += 1 / kind.mass_at(kind.radius, given.box.dimensions);
    return sum / static_cast<double>(species.size());
  }
  for (const Particle& particle : given.particles) sum += 1 / particle.mass;
  for (const SpeciesRecipe& kind : species) {
    if (kind.radii.empty()) sum += static_cast<double>(kind.count) / kind.mass_at(kind.radius, given.box.dimensions);
    for (const double radius : kind.radii) sum += 1 / kind.mass_at(radius, given.box.dimensions);
  }
  return sum * copy_count() / particle_count();
}

bool StartRecipe::differs_in_kind() const {
  return species.size() != 1 || species.front().density ||
         std::ranges::adjacent_find(given.particles, std::not_equal_to(), &Particle::mass) != given.particles.end();
}

bool StartRecipe::places_any() const {
  return std::ranges::any_of(species, [](const SpeciesRecipe& kind) { return kind.count > 0; });
}

bool StartRecipe::is_at_rest() const {
  const auto is_stirred = [](const SpeciesRecipe& kind) { return kind.drift != Vec3{} || kind.draws_velocities(); };
  const auto comes_moving = [&](const Particle& particle) {
    return species[particle.species].agitation.kind == Agitation::Kind::given && particle.velocity != Vec3{};
  };
  return std::ranges::none_of(species, is_stirred) && std::ranges::none_of(given.particles, comes_moving);
}

bool StartRecipe::starts_spinning() const {
  return !given.angular_velocities.empty() || std::ranges::any_of(species, turns);
}

bool StartRecipe::moves_in_order() const {
  std::set<double> speeds;
  for (auto particle = given.particles.begin(); particle != given.particles.end() && speeds.size() < 16; ++particle)
    speeds.insert(squared_norm(particle->velocity));
  return speeds.size() < 16 && std::ranges::none_of(species, &SpeciesRecipe::draws_velocities);
}

ParticleSystem make_start(StartRecipe recipe) {
  StartReport report;
  return make_start(std::move(recipe), report);
}

ParticleSystem make_start(StartRecipe recipe, StartReport& report) {
  report.placements.assign(recipe.species.size(), recipe.is_from_file ? "file" : "positions");
  if (recipe.regrows && !recipe.given.particles.empty()) {
    // Where other balls are yet to be placed, the ids of the given ones are not yet those of the bonds.
    if (!recipe.places_any()) recipe.given.bonds = recipe.bonds;
    regrow(recipe.given, recipe.means, report.notes);
  }
  validate_each_part(recipe.given);
  if (recipe.places_any()) add_placed_particles(recipe, place_species(recipe, report));
  return set_in_motion(std::move(recipe));
}

double start_temperature(const StartRecipe& recipe, const Conditions& conditions) {
  // If all species have the same temperature, the start has exactly that one, and measuring it would only add rounding.
  const Agitation& first = recipe.species.front().agitation;
  const auto is_like_first = [&](const SpeciesRecipe& kind) { return kind.agitation == first && kind.drift == Vec3{}; };
  if (first.kind == Agitation::Kind::temperature && std::ranges::all_of(recipe.species, is_like_first))
    return first.value;
  if (recipe.particle_count() == 0) return 0;

  StartRecipe unplaced = recipe;
  unplaced.given.conditions = conditions;
  unplaced.bonds = {};
  unplaced.given.seed = recipe.seed_for_reading();
  if (recipe.places_any()) add_placed_particles(unplaced, {});
  return temperature_of(set_in_motion(std::move(unplaced)));
}

}  // namespace carom
