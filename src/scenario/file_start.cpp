#include "scenario/file_start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/hash.hpp"
#include "import/start_file.hpp"
#include "particles/geometry.hpp"
#include "scenario/box_reader.hpp"
#include "scenario/file_species.hpp"
#include "scenario/size_reader.hpp"
#include "scenario/species_reader.hpp"

namespace carom {
namespace {

std::uint64_t hash_of_file(const StartFile& file) {
  Hasher hasher;
  for (const Particle& particle : file.particles) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const double value : {particle.position[axis], particle.velocity[axis]}) hasher.add(value);
    }
    for (const double value : {particle.radius, particle.mass, static_cast<double>(particle.species)})
      hasher.add(value);
  }
  for (const double side : file.size.value_or(Vec3{})) hasher.add(side);
  return hasher.value();
}

bool is_flat(const StartFile& file) {
  return std::ranges::all_of(file.particles, [&](const Particle& particle) {
    return particle.position[2] == file.particles.front().position[2] && particle.velocity[2] == 0;
  });
}

/// Most formats hold disks as spheres at z = 0, in a box that is one unit or one diameter high.
int dimensions_of(const StartFile& file) {
  if (file.dimensions || !file.has_z) return file.dimensions.value_or(2);
  if (!file.is_foreign || file.particles.empty() || file.particles.front().position[2] != 0 || !is_flat(file)) return 3;
  const Vec3 size = file.size.value_or(Vec3{1, 1, 0});
  const double diameter = 2 * std::ranges::max(file.particles, {}, &Particle::radius).radius;
  return size[2] <= std::max(diameter, 1.0) && 2 * size[2] <= std::min(size[0], size[1]) ? 2 : 3;
}

void move_into_box(StartFile& file, const Box& box) {
  const bool drops_z = box.dimensions == 2 && file.is_foreign && is_flat(file);
  for (Particle& particle : file.particles) {
    particle.position = particle.position - file.origin;
    if (drops_z) particle.position[2] = 0;
    for (int axis = 0; axis < 3; ++axis) particle.image[axis] = is_periodic(box, axis) ? particle.image[axis] : 0;
  }
}

void override_sizes_and_masses(StartFile& file, const std::vector<Setting>& tables, const StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  std::vector<std::optional<SizeReader>> sizes(tables.size());
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (const auto radius = tables[index].find("radius")) sizes[index].emplace(*radius, recipe.given.seed, index);
  }
  for (std::size_t row = 0; row < file.particles.size() && !tables.empty(); ++row) {
    Particle& particle = file.particles[row];
    const SpeciesRecipe& kind = recipe.species[particle.species];
    if (sizes[particle.species]) particle.radius = sizes[particle.species]->radius_of(row);
    if (kind.density || tables[particle.species].has("mass")) particle.mass = kind.mass_at(particle.radius, dimensions);
  }
  for (Particle& particle : file.particles) {
    if (file.has_momenta) {
      particle.velocity = {particle.velocity[0] / particle.mass, particle.velocity[1] / particle.mass,
                           particle.velocity[2] / particle.mass};
    }
  }
}

void read_file_species(const Setting& root, const std::vector<Setting>& tables, StartFile file,
                       const std::string& file_name, StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  if (dimensions == 3 && !file.has_z) {
    if (!root["start"].has("file")) root["box"].complain("has three dimensions, and the positions two; add a column z");
    root["start"]["file"].refuse("it has no column z. Add one, or use a box of two dimensions");
  }
  const Agitation usual = read_start_agitation(root["start"], file.has_velocities);
  for (const std::string& name : assign_species(file, file_name, tables)) {
    if (tables.empty()) recipe.species.push_back({.name = name, .origin = file_name, .agitation = usual});
  }
  for (const Setting& table : tables) {
    for (const char* key : {"region", "positions", "placement", "cells"}) {
      if (table.has(key)) table[key].refuse("start.file gives every position. Keep one of the two");
    }
    if (!file.has_radii) table.resolve("radius", 0.5);
    if (!file.has_masses && !table.has("density")) table.resolve("mass", 1.0);
    recipe.species.push_back(read_motion(table, usual, dimensions));
  }
  override_sizes_and_masses(file, tables, recipe);
  recipe.given.particles = std::move(file.particles);
  recipe.given.describe = [file_name, rest = std::move(file)](std::size_t row) { return rest.place(file_name, row); };
}

/// A packing fraction stretches the file's own box with all that is in it.
void size_box(const Setting& table, std::optional<Vec3> own_size, StartRecipe& recipe) {
  Box& box = recipe.given.box;
  if (table.has("size") || !own_size) {
    box.size = read_box_size(table, box.dimensions, recipe.filled_volume(), std::nullopt);
    return;
  }
  if (box.dimensions == 2) (*own_size)[2] = 0;
  if (!(volume_of(*own_size, box.dimensions) > 0))
    table.complain("has no size, and the start file's box has no volume; give box.size");
  box.size = *own_size;
  if (!table.has("packing_fraction")) return;
  box.size = read_box_size(table, box.dimensions, recipe.filled_volume(), own_size);
  for (Particle& particle : recipe.given.particles)
    particle.position = particle.position * (box.size[0] / (*own_size)[0]);
}

void fit_to_scenario(const Setting& root, StartFile file, const std::string& name, StartRecipe& recipe) {
  recipe.is_from_file = root["start"].has("file");
  recipe.given.box = read_box(root, dimensions_of(file), file.boundary);
  move_into_box(file, recipe.given.box);
  const std::optional<Vec3> own_size = file.size;
  read_file_species(root, read_species_tables(root), std::move(file), name, recipe);
  size_box(root["box"], own_size, recipe);
}

}  // namespace

void read_array_start(const Setting& root, StartFile arrays, StartRecipe& recipe) {
  arrays.dimensions = arrays.has_z ? 3 : 2;
  fit_to_scenario(root, std::move(arrays), "the start from arrays", recipe);
}

void read_file_start(const Setting& root, const std::filesystem::path& folder, Start& start) {
  const std::filesystem::path path = root["start"]["file"].resolve_file(folder);
  StartFile file = read_start_file(path, root["start"].resolve("frame", std::int64_t{-1}).integer());
  if (file.particles.empty()) root["start"]["file"].refuse("it holds no particles. Name a file, or a frame, that does");
  start.file = path;
  start.input_hash = hash_of_file(file);
  start.notes = std::move(file.notes);
  if (file.has_momenta && !file.has_masses) {
    start.notes.push_back(path.string() +
                          ": it has momenta and no masses, so velocities follow from the scenario's masses");
  }
  if (file.is_foreign) root["start"].resolve("wrap", true);
  fit_to_scenario(root, std::move(file), path.string(), start.recipe);
}

}  // namespace carom
