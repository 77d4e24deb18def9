#include "scenario/particles/start_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <variant>

#include "carom/core/error.hpp"
#include "collide/open_volume.hpp"
#include "core/hash.hpp"
#include "core/resources.hpp"
#include "formats/csv/lists.hpp"
#include "formats/start_file.hpp"
#include "particles/start/lattice.hpp"
#include "particles/state/geometry.hpp"
#include "scenario/particles/bond_reader.hpp"
#include "scenario/particles/box_reader.hpp"
#include "scenario/particles/box_sizer.hpp"
#include "scenario/particles/file_start.hpp"
#include "scenario/particles/obstacle_reader.hpp"
#include "scenario/particles/placed_species.hpp"

namespace carom {
namespace {

/// Returns the proportions of the first perfect lattice that fills the whole box, if there is one.
std::optional<Vec3> lattice_shape(const StartRecipe& recipe) {
  for (const SpeciesRecipe& kind : recipe.species) {
    if (kind.cells && std::holds_alternative<std::monostate>(kind.region)) {
      return perfect_lattice_shape(*kind.cells, recipe.given.box.dimensions);
    }
  }
  return std::nullopt;
}

std::array<std::int64_t, 3> read_copies(const Setting& replicate, const Box& box) {
  const std::array copies = replicate.counts(box.dimensions);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (copies[axis] > 1 && is_walled(box, axis)) {
      replicate.refuse(fmt::format("the box has walls along {}. Use 1 for that axis", axis_names[axis]));
    }
  }
  return copies;
}

/// Obstacles that leave no room at all are refused when the balls are placed.
double open_share_of(const StartRecipe& recipe) {
  const ParticleSystem& given = recipe.given;
  if (given.obstacles.empty() || recipe.defaults == Defaults::of_format_1) return 1;
  const ParticleSystem bare{.box = given.box, .obstacles = given.obstacles, .conditions = given.conditions};
  const double share = open_share(geometry_of(bare), {{}, given.box.size});
  return share > 0 ? share : 1;
}

void hash_listed_radii(const Setting& root, Start& start) {
  for (const Setting& table : root.elements_of("species")) {
    if (!table.has("radius") || !table["radius"].has("file")) continue;
    Hasher hasher;
    hasher.add(start.input_hash);
    for (const double radius : read_radii_file(table["radius"]["file"].text())) hasher.add(radius);
    start.input_hash = hasher.value();
  }
}

/// The readers of meshes and of radii do not know the scenario's folder, so their paths are resolved first.
void resolve_listed_files(const Setting& root, const std::filesystem::path& folder) {
  for (const Setting& table : root.elements_of("obstacle")) {
    if (table.has("file") && table["shape"].text() == "mesh") static_cast<void>(table["file"].resolve_file(folder));
  }
  for (const Setting& table : root.elements_of("species")) {
    if (table.has("radius") && table["radius"].has("file"))
      static_cast<void>(table["radius"]["file"].resolve_file(folder));
  }
}

}  // namespace

bool has_source_with_rate(const Value& value, bool is_in_source) {
  if (const auto* list = value.as<Value::List>())
    return std::ranges::any_of(*list, [&](const Value& each) { return has_source_with_rate(each, is_in_source); });
  const auto* table = value.as<Value::Table>();
  return table != nullptr && std::ranges::any_of(*table, [&](const Value::Entry& entry) {
           const bool is_inside = is_in_source || entry.key.starts_with("source");
           return (is_inside && entry.key.ends_with("rate")) || has_source_with_rate(entry.value, is_inside);
         });
}

void require_memory_for(double particles, const Setting& table) {
  if (particles <= 1e6) return;
  require_memory(bytes_a_particle * particles, fmt::format("{}: {:.0f} particles need", table.place(), particles),
                 "use fewer");
}

void wrap_given_positions(ParticleSystem& given) {
  const BoxGeometry geometry = geometry_of(given.box);
  for (Particle& particle : given.particles) {
    // A particle that is too far out for its image to fit in 32 bits stays where it is, and is refused later.
    const Vec3 periods = per_axis_product(particle.position, geometry.inverse_period);
    if (squared_norm(periods) < 1e18) wrap_into_box(particle.position, particle.image, geometry);
  }
}

Start read_start(const Setting& root, const std::filesystem::path& folder, Defaults defaults, StartFile* arrays) {
  Start start;
  StartRecipe& recipe = start.recipe;
  recipe.defaults = defaults;
  recipe.given.seed = static_cast<std::uint64_t>(root["seed"].integer());
  Box& box = recipe.given.box;

  resolve_listed_files(root, folder);
  if (arrays != nullptr) {
    read_array_start(root, std::move(*arrays), recipe);
  } else if (root["start"].has("file")) {
    read_file_start(root, folder, start);
  } else {
    if (const auto frame = root["start"].find("frame"))
      frame->refuse("that picks a frame of start.file. Give a file, or leave it out");
    if (const auto origin = root["start"].find("origin"))
      origin->refuse("that places the box among the positions of start.file. Give a file, or leave it out");
    box = read_box(root, std::nullopt, std::nullopt);
    if (!root.has("species") && root["start"].has("cells")) {
      root.resolve("species", Value::List{{Value::Table{}, root.value().origin}});
    }
    read_placed_species(root, recipe);
  }

  if (const auto replicate = root["start"].find("replicate")) recipe.copies = read_copies(*replicate, box);
  const bool may_be_empty = !recipe.species.empty() && has_source_with_rate(root.value());
  if ((recipe.particle_count() < 1 && !may_be_empty) || recipe.particle_count() > max_particles) {
    throw InputError(fmt::format(
        "{}: the scenario has {:.0f} particles; use 1 to {}, from [[species]] with a count or from start.file",
        root.value().origin.place(), recipe.particle_count(), max_particles));
  }
  read_obstacles(root, start);
  if (!start.file && arrays == nullptr) box.size = choose_box_size(root["box"], recipe, lattice_shape(recipe));
  check_obstacles_in_box(root, start);
  recipe.open_share = open_share_of(recipe);
  if (const auto wrap = root["start"].find("wrap"); wrap && wrap->flag()) wrap_given_positions(recipe.given);
  if (const auto regrow = root["start"].find("regrow")) recipe.regrows = regrow->flag();
  hash_listed_radii(root, start);
  read_bonds(root, folder, start);
  return start;
}

}  // namespace carom
