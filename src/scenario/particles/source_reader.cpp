#include "scenario/particles/source_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "particles/state/geometry.hpp"
#include "particles/validation/source_faults.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/placed_species.hpp"
#include "scenario/particles/size_reader.hpp"

namespace carom {
namespace {

/// A source draws from so many radii of a distribution, which gives their mean to about 1 % of their spread.
constexpr std::size_t radii_in_supply = 8192;

/// Where a message about a stage's source points: to its own table in the first stage, and otherwise to the stage.
Setting place_of_source(const Setting& root, std::size_t stage, std::size_t index) {
  const std::vector<Setting> tables = root.elements_of("source");
  return index < tables.size() && stage == 0 ? tables[index] : root.elements_of("stage").at(stage);
}

void read_entry_motion(const Setting& table, const SpeciesRecipe& kind, int dimensions, ParticleSource& source) {
  const auto [how, value] = kind.agitation;
  const bool is_own = table.has("temperature") || table.has("speed");
  source.temperature = table.real_or("temperature", !is_own && how == Agitation::Kind::temperature ? value : 0);
  source.speed = table.real_or("speed", !is_own && how == Agitation::Kind::speed ? value : 0);
  source.velocity = table.has("velocity") ? table["velocity"].vector(dimensions) : kind.drift;
}

ParticleSource read_source(const Setting& table, const StartRecipe& recipe) {
  const int dimensions = recipe.given.box.dimensions;
  ParticleSource source{.rate = table.real_or("rate", 0), .recycles = table.has("recycle") && table["recycle"].flag()};
  if (!table.has("rate") && !table.has("recycle"))
    table.complain("would add no balls; give `rate`, or `recycle = true`");
  if (const auto species = table.find("species")) {
    source.species = read_species_index(*species, recipe.species);
  } else if (source.recycles) {
    source.species = ParticleSource::every_species;
  } else if (recipe.species.size() > 1) {
    table.complain("does not say which of the species it adds; give `species`");
  }

  const Region region = read_region(table["region"], dimensions);
  if (const auto* round = std::get_if<Ball>(&region)) {
    const Vec3 corner{round->radius, round->radius, dimensions == 2 ? 0 : round->radius};
    source.from = round->centre - corner;
    source.to = round->centre + corner;
    source.is_round = true;
  } else {
    source.from = std::get<Cuboid>(region).from;
    source.to = std::get<Cuboid>(region).to;
  }
  read_entry_motion(table, recipe.species[std::max(source.species, 0)], dimensions, source);
  if (const auto fault = source_fault(source, recipe.whole_box())) table.complain(*fault);
  return source;
}

/// A source that recycles needs only the largest radius that may come back, for the check of its room.
void supply_largest(const StartRecipe& recipe, ParticleSource& source) {
  const auto is_own = [&](std::int32_t species) { return source.species < 0 || source.species == species; };
  double largest = smallest_magnitude;
  for (const Particle& particle : recipe.given.particles)
    largest = std::max(largest, is_own(particle.species) ? particle.radius : 0);
  for (std::int32_t species = 0; const SpeciesRecipe& kind : recipe.species)
    largest = std::max(largest, is_own(species++) && kind.count > 0 ? kind.radius : 0);
  source.radii = {largest};
}

/// The balls are those that the species' table describes, or else like those that a start file has of it.
void supply_new_balls(const Setting& root, const StartRecipe& recipe, ParticleSource& source) {
  const auto species = static_cast<std::size_t>(source.species);
  const SpeciesRecipe& kind = recipe.species[species];
  const std::vector<Setting> tables = root.elements_of("species");
  const auto table = std::ranges::find_if(
      tables, [&](const Setting& own) { return own.has("name") && own["name"].text() == kind.name; });
  source.mass = kind.mass;
  source.density = kind.density;
  source.radii.clear();
  double mass = 0;
  double volume = 0;
  bool has_one_mass = true;
  for (const Particle& particle : recipe.given.particles) {
    if (particle.species != source.species || source.radii.size() == radii_in_supply) continue;
    has_one_mass = has_one_mass && (source.radii.empty() || particle.mass == source.mass);
    source.radii.push_back(particle.radius);
    mass += source.mass = particle.mass;
    volume += ball_volume(particle.radius, recipe.given.box.dimensions);
  }
  if (!has_one_mass && !source.density) source.density = mass / volume;
  if (table != tables.end() && table->has("radius")) {
    const SizeReader sizes((*table)["radius"], recipe, species);
    source.radii.resize(sizes.varies() ? radii_in_supply : 1);
    if (!sizes.listed().empty()) source.radii.resize(sizes.listed().size());
    for (std::size_t ball = 0; ball < source.radii.size(); ++ball) source.radii[ball] = sizes.radius_of(ball);
  }
  if (source.radii.empty()) source.radii = {kind.radius};
}

void supply(const Setting& root, const StartRecipe& recipe, ParticleSource& source) {
  if (source.recycles) {
    supply_largest(recipe, source);
  } else {
    supply_new_balls(root, recipe, source);
  }
}

/// A stage that inherits a source has no table of it, so its message must name the source.
std::string subject_of_fault(const Setting& table, std::size_t index) {
  return table.has("region") ? "" : fmt::format("has source {}, which ", index);
}

}  // namespace

std::vector<Key> source_keys() {
  using enum Key::Type;
  using enum Key::Form;
  constexpr double huge = largest_magnitude;
  // clang-format off
  return {
      {.path = "source", .type = table, .form = list,
       .help = "One table for each place where balls enter during the run."},
      {.path = "source.species", .type = text, .otherwise = "the only one; with `recycle`, all",
       .help = "The name or index of the species that enters."},
      {.path = "source.region", .type = table, .required = true,
       .help = "Each ball enters at a random free place, wholly inside this cuboid or ball."},
      {.path = "source.region.from", .form = list, .excludes = "center",
       .help = "A cuboid's lowest corner."},
      {.path = "source.region.to", .form = list, .excludes = "radius",
       .help = "The cuboid's highest corner."},
      {.path = "source.region.center", .form = list,
       .help = "A round region's centre."},
      {.path = "source.region.radius", .lowest = smallest_magnitude, .highest = huge,
       .help = "The round region's radius."},
      {.path = "source.rate", .lowest = 0, .highest = huge, .excludes = "recycle",
       .help = "The number of new balls in a unit of time. They come evenly spaced."},
      {.path = "source.recycle", .type = flag, .otherwise = "`false`", .mistaken_for = {"source.recycles"},
       .help = "The balls that are absorbed come back here, instead of new ones at a rate."},
      {.path = "source.temperature", .lowest = 0, .highest = huge * huge, .otherwise = "as at the species' start",
       .excludes = "speed",
       .help = "Balls enter with Maxwellian velocities at this temperature."},
      {.path = "source.speed", .lowest = 0, .highest = huge,
       .help = "One speed, in random directions, instead of a temperature."},
      {.path = "source.velocity", .form = list, .lowest = -huge, .highest = huge, .otherwise = "`species.velocity`",
       .help = "A drift, added to each ball's velocity."},
  };
  // clang-format on
}

std::vector<ParticleSource> read_sources(const Setting& settings, const StartRecipe& recipe) {
  std::vector<ParticleSource> sources;
  for (const Setting& table : settings.elements_of("source")) sources.push_back(read_source(table, recipe));
  return sources;
}

void supply_sources(const Setting& root, const StartRecipe& recipe, std::span<Stage> stages) {
  const bool ever_absorbs = std::ranges::any_of(stages, has_sinks, &Stage::conditions);
  bool is_box_known = true;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    Conditions& conditions = stages[stage].conditions;
    if (stages[stage].growth.rate != 0 && changes_number(conditions)) {
      root.elements_of("stage")[stage]["growth_rate"].refuse(
          "radii cannot grow while sinks or sources change the number of balls. Let a later stage set those");
    }
    for (std::size_t index = 0; index < conditions.sources.size(); ++index) {
      ParticleSource& source = conditions.sources[index];
      const Setting table = place_of_source(root, stage, index);
      const std::string subject = subject_of_fault(table, index);
      if (source.recycles && !ever_absorbs)
        table.complain(subject + "recycles, but nothing absorbs; give a wall or an obstacle `absorbs = true`");
      supply(root, recipe, source);
      if (const auto fault = source_fault(source, recipe.whole_box())) table.complain(subject + *fault);
      // Copies of the box have their obstacles only once the start has been made.
      if (!is_box_known || recipe.copy_count() > 1 || (source.rate == 0 && !source.recycles)) continue;
      const BoxGeometry geometry = geometry_of(
          ParticleSystem{.box = recipe.given.box, .obstacles = recipe.given.obstacles, .conditions = conditions});
      if (const auto fault = source_room_fault(source, {{}, recipe.given.box.size}, geometry))
        table.complain(subject + *fault);
    }
    is_box_known = is_box_known && !has_travelling_walls(conditions);
  }
}

}  // namespace carom
