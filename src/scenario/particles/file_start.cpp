#include "scenario/particles/file_start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "carom/core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "formats/start_file.hpp"
#include "scenario/particles/box_fitter.hpp"
#include "scenario/particles/file_box.hpp"
#include "scenario/particles/file_species.hpp"
#include "scenario/particles/file_spins.hpp"
#include "scenario/particles/size_reader.hpp"
#include "scenario/particles/species_reader.hpp"

namespace carom {
namespace {

/// Hashes what was read, not the file's bytes, so that a run can be resumed from the same particles saved in another
/// way.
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
  if (file.tilt != 0) hasher.add(file.tilt);
  // Only the particles that turn count, so a file without spin has the hash that earlier releases stored.
  for (std::size_t row = 0; row < file.angular_velocities.size(); ++row) {
    const Vec3& spin = file.angular_velocities[row];
    if (spin == Vec3{}) continue;
    for (const double value : {static_cast<double>(row), spin[0], spin[1], spin[2]}) hasher.add(value);
  }
  return hasher.value();
}

void override_sizes_and_masses(StartFile& file, const std::vector<Setting>& tables, const StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  std::vector<std::optional<SizeReader>> sizes(tables.size());
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (const auto radius = tables[index].find("radius")) {
      sizes[index]
          .emplace(*radius, recipe, index)
          .require_count(static_cast<std::size_t>(tables[index]["count"].integer()));
    }
  }
  std::vector<std::size_t> ordinals(tables.size());
  for (std::size_t row = 0; row < file.particles.size() && !tables.empty(); ++row) {
    Particle& particle = file.particles[row];
    const SpeciesRecipe& kind = recipe.species[particle.species];
    const std::size_t ordinal = ordinals[particle.species]++;
    if (const auto& own = sizes[particle.species])
      particle.radius = own->radius_of(own->listed().empty() ? row : ordinal);
    if (kind.density || tables[particle.species].has("mass")) particle.mass = kind.mass_at(particle.radius, dimensions);
  }
}

/// Other programs have point particles, bodies of other shapes and immovable particles. The readers give those a radius
/// or a mass of 0, which the scenario must have replaced by now.
void refuse_what_is_no_ball(const StartFile& file, const std::string& name, const StartRecipe& recipe) {
  for (std::size_t row = 0; row < file.particles.size(); ++row) {
    const Particle& particle = file.particles[row];
    if (particle.radius != 0 && particle.mass != 0) continue;
    std::string fault = particle.radius != 0 ? "has no mass" : "has the radius 0";
    if (particle.radius == 0 && !file.other_shape.empty())
      fault = "is " + file.other_shape + ", and Carom has only balls";
    throw InputError(
        fmt::format("{}: the particle {}; give its species, {}, a {} in a [[species]] table{}", file.place(name, row),
                    fault, quote(recipe.species[particle.species].name), particle.radius == 0 ? "radius" : "mass",
                    recipe.species.size() > 1 ? " of that name, beside a table for each other species" : ""));
  }
}

void divide_momenta_by_masses(std::vector<Particle>& particles) {
  for (Particle& particle : particles) {
    for (double& component : particle.velocity) component /= particle.mass;
  }
}

void read_file_species(const Setting& root, const std::vector<Setting>& tables, StartFile& file,
                       const std::string& file_name, StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  if (dimensions == 3 && !file.has_z) {
    if (!root["start"].has("file")) root["box"].complain("has three dimensions, and the positions two; add a column z");
    root["start"]["file"].refuse("it has no column z. Add one, or use a box of two dimensions");
  }
  const Agitation usual = read_start_agitation(root, file.has_velocities);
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
  const auto has_no_size = [](const Particle& particle) { return particle.radius == 0; };
  if (!file.other_shape.empty() && std::ranges::any_of(file.particles, has_no_size)) {
    file.notes.push_back(
        fmt::format("{}: particles {} become balls of the scenario's radius", file_name, file.other_shape));
  }
  override_sizes_and_masses(file, tables, recipe);
  if (file.is_foreign) refuse_what_is_no_ball(file, file_name, recipe);
  if (file.has_momenta) divide_momenta_by_masses(file.particles);
}

/// Fills in the recipe's box, species and particles from the file. Returns the notes for the user.
std::vector<std::string> fit_to_scenario(const Setting& root, StartFile file, const std::string& name,
                                         StartRecipe& recipe) {
  recipe.is_from_file = root["start"].has("file");
  recipe.given.box = read_file_box(root, file, name, file.notes);
  const std::vector<Setting> tables = read_species_tables(root);
  read_file_species(root, tables, file, name, recipe);
  recipe.given.angular_velocities = take_file_spins(file, name, tables, recipe.given.box.dimensions);
  recipe.given.particles = std::move(file.particles);
  std::vector<std::string> notes = std::move(file.notes);
  fit_box_to_file(root, file, name, recipe, notes);
  take_file_tilt(root, file, name, recipe, notes);
  recipe.given.describe = [name, rest = std::move(file)](std::size_t row) { return rest.place(name, row); };
  return notes;
}

}  // namespace

void read_array_start(const Setting& root, StartFile arrays, StartRecipe& recipe) {
  arrays.dimensions = arrays.has_z ? 3 : 2;
  arrays.is_from_arrays = true;
  fit_to_scenario(root, std::move(arrays), "the start from arrays", recipe);
}

void read_file_start(const Setting& root, const std::filesystem::path& folder, Start& start) {
  const std::filesystem::path path = root["start"]["file"].resolve_file(folder);
  const std::string name = path.string();
  StartFile file = read_start_file(path, root["start"].resolve("frame", std::int64_t{-1}).integer());
  if (file.particles.empty()) root["start"]["file"].refuse("it holds no particles. Name a file, or a frame, that does");
  start.file = path;
  start.input_hash = hash_of_file(file);
  if (file.has_momenta && !file.has_masses)
    file.notes.push_back(name + ": it has momenta and no masses, so velocities follow from the scenario's masses");
  if (file.has_obstacles && root.elements_of("obstacle").empty()) {
    file.notes.push_back(
        name + ": ignoring its obstacles; to have them, copy its [[obstacle]] tables from `carom info --json`");
  }
  if (file.is_foreign) root["start"].resolve("wrap", true);
  start.file_bonds = std::move(file.bonds);
  start.notes = fit_to_scenario(root, std::move(file), name, start.recipe);
}

}  // namespace carom
