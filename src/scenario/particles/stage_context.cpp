#include "scenario/particles/stage_context.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <variant>
#include <vector>

#include "collide/material_table.hpp"
#include "collide/obstacle_roles.hpp"
#include "collide/shapes.hpp"
#include "collide/wall.hpp"
#include "numerics/portable_math.hpp"
#include "particles/start/occupied_spacing.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/scales.hpp"

namespace carom {
namespace {

/// The shortest period of a wall or a rescaling, or zero if there is none.
double driving_period(const Conditions& conditions) {
  double frequency = conditions.thermostat.kind == Thermostat::Kind::rescale ? conditions.thermostat.rate : 0;
  for (const Wall& wall : conditions.walls) frequency = std::max(frequency, moves(wall) ? wall.frequency : 0);
  return frequency > 0 ? 1 / frequency : 0;
}

/// Sums over the particles of one copy of the start.
struct StartSums {
  explicit StartSums(const StartRecipe& recipe) : counts(recipe.species.size()) {
    const int dimensions = recipe.given.box.dimensions;
    const auto add = [&](std::size_t species, double number, double radius, double own_mass, const Vec3& given) {
      const auto [kind, value] = recipe.species[species].agitation;
      const Vec3 velocity = recipe.species[species].drift + (kind == Agitation::Kind::given ? given : Vec3{});
      counts[species] += number;
      diameters += number * 2 * radius;
      mass += number * own_mass;
      momentum = momentum + velocity * (number * own_mass);
      velocities = velocities + velocity * number;
      squared_speeds += number * squared_norm(velocity);
      if (kind == Agitation::Kind::temperature) drawn_squares += number * dimensions * value / own_mass;
      if (kind == Agitation::Kind::speed) drawn_squares += number * value * value;
    };
    for (const Particle& particle : recipe.given.particles)
      add(particle.species, 1, particle.radius, particle.mass, particle.velocity);
    for (std::size_t species = 0; const SpeciesRecipe& kind : recipe.species) {
      if (kind.radii.empty())
        add(species, static_cast<double>(kind.count), kind.radius, kind.mass_at(kind.radius, dimensions), {});
      for (const double radius : kind.radii) add(species, 1, radius, kind.mass_at(radius, dimensions), {});
      ++species;
    }
  }

  /// Collisions turn all motion into heat, except that of the centre of mass along the `conserved` axes.
  [[nodiscard]] double mean_squared_speed(double count, const std::array<bool, 3>& conserved) const {
    Vec3 drift{};
    for (int axis = 0; axis < 3; ++axis) drift[axis] = conserved[axis] && count > 1 ? momentum[axis] / mass : 0;
    const double relative = squared_speeds - 2 * dot(drift, velocities) + count * squared_norm(drift);
    return (drawn_squares + (relative > 1e-12 * squared_speeds ? relative : 0)) / count;
  }

  std::vector<double> counts;
  double diameters = 0;
  double mass = 0;
  /// These three are of the velocities that are given, and the last is of those that are drawn on top.
  Vec3 momentum{};
  Vec3 velocities{};
  double squared_speeds = 0;
  double drawn_squares = 0;
};

/// The T / m at which pairs gain as much from the `extra_speed` as they lose by the `restitution`. The normal speeds g
/// of collisions in a Maxwellian gas have the mean sqrt(pi T / m) and the mean square 4 T / m, and the balance is
/// <(e g + 2 Delta)^2> = <g^2>.
double steady_squared_speed(double restitution, double extra_speed) {
  // Elastic pairs heat up without end, so for those this is only a scale.
  const double loss = std::max(1 - restitution * restitution, 0.02);
  const double gain = restitution / std::numbers::inv_sqrtpi;
  const double speed = extra_speed * (gain + std::sqrt(gain * gain + 4 * loss)) / (2 * loss);
  return speed * speed;
}

/// The highest T / m that the extra speed of any pair of species keeps up, or zero if none has one.
double squared_speed_of_extra(const Conditions& conditions) {
  const Collisions& all = conditions.collisions;
  const double usual = all.viscoelastic ? all.viscoelastic->restitution : all.restitution;
  double square = steady_squared_speed(usual, all.extra_speed);
  for (const PairMaterial& pair : conditions.materials.pairs) {
    const Material& own = pair.material;
    const double restitution = own.viscoelastic ? own.viscoelastic->restitution : own.restitution.value_or(usual);
    square = std::max(square, steady_squared_speed(restitution, own.extra_speed.value_or(all.extra_speed)));
  }
  return square;
}

/// The mean squared speed in the last of the `stages`: that of the start, until a thermostat, a surface, a source,
/// shear or an extra speed sets another.
double guess_squared_speed(const StartRecipe& recipe, std::span<const Stage> stages, double of_start, double diameter) {
  const Box& box = recipe.given.box;
  double square = of_start;
  for (const Stage& stage : stages) {
    const Thermostat& thermostat = stage.conditions.thermostat;
    double temperature = thermostat.kind == Thermostat::Kind::none ? 0 : thermostat.temperature;
    for (const Wall& wall : stage.conditions.walls) temperature = std::max(temperature, wall.temperature);
    for (const ObstacleRole& role : stage.conditions.obstacles)
      temperature = std::max(temperature, role.active ? role.temperature : 0);
    if (temperature > 0) square = box.dimensions * temperature * recipe.mean_inverse_mass();
    const double driven = box.dimensions * squared_speed_of_extra(stage.conditions);
    if (driven > 0) square = temperature > 0 ? std::max(square, driven) : driven;
    for (const ParticleSource& source : stage.conditions.sources) {
      square = std::max(square, box.dimensions * source.temperature * recipe.mean_inverse_mass() +
                                    squared_norm(source.velocity) + source.speed * source.speed);
    }
  }
  for (const Wall& wall : stages.back().conditions.walls) {
    const double shaking = 2 * std::numbers::pi * wall.frequency * wall.amplitude;
    square = std::max({square, shaking * shaking, squared_norm(wall.velocity)});
  }
  const double shearing = stages.back().conditions.shear_rate * diameter;
  square = std::max(square, box.dimensions * shearing * shearing);
  for (int axis = 0; axis < box.dimensions; ++axis)
    square += std::abs(stages.back().gravity[axis]) * box.size[axis] / 2;
  return square;
}

/// The area that the centre of a ball with this `radius` can touch, and the volume that it is kept out of. Both are
/// rough for a mesh, and zero for a plane, which is no closer than a wall.
std::pair<double, double> area_and_volume(const Obstacle& obstacle, double radius, int dimensions) {
  constexpr double pi = std::numbers::pi;
  if (const auto* ball = std::get_if<FixedBall>(&obstacle)) {
    const double reach = ball->inside ? ball->radius : ball->radius + radius;
    const double volume = ball_volume(reach, dimensions);
    return {dimensions * volume / reach, volume};
  }
  if (const auto* segment = std::get_if<Segment>(&obstacle)) {
    const double length = std::sqrt(squared_norm(segment->to - segment->from));
    return {2 * (length + pi * radius), 2 * radius * length};
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&obstacle)) {
    const double reach = cylinder->inside ? cylinder->radius : cylinder->radius + radius;
    const double length = std::sqrt(squared_norm(cylinder->to - cylinder->from));
    return {2 * pi * reach * (length + reach), pi * reach * reach * length};
  }
  const auto* mesh = std::get_if<Mesh>(&obstacle);
  if (mesh == nullptr) return {0, 0};
  double area = 0;
  for (const auto& [a, b, c] : mesh->triangles) area += std::sqrt(squared_norm(cross(b - a, c - a))) / 2;
  return {mesh->side == Mesh::Side::both ? 2 * area : area, area * radius};
}

/// The mean path between two hits on obstacles, by Cauchy's formula: the free volume over the surface that a centre
/// can touch, times pi in a plane and 4 in space.
double path_between_obstacles(const StartRecipe& recipe, const Conditions& conditions, double radius) {
  const ParticleSystem& given = recipe.given;
  const int dimensions = given.box.dimensions;
  const ObstacleRoles roles(conditions.obstacles);
  double surface = 0;
  double covered = 0;
  for (std::size_t index = 0; index < given.obstacles.size(); ++index) {
    if (!roles.of(index).active) continue;
    const auto [area, volume] = area_and_volume(given.obstacles[index], radius, dimensions);
    surface += area;
    covered += is_container(given.obstacles[index]) ? 0 : volume;
  }
  const double whole = volume_of(given.box.size, dimensions);
  const double free = std::min(std::max(whole - covered, 0.05 * whole), whole * recipe.guessed_open_share());
  return surface > 0 ? (dimensions == 2 ? std::numbers::pi : 4) * free / surface : never;
}

/// The factor by which contact distances beyond the mean `diameter` raise the rate of collisions.
double rate_from_contacts(const ParticleSystem& given, std::span<const double> counts, double diameter) {
  const double all = std::accumulate(counts.begin(), counts.end(), 0.0);
  double factor = 1;
  for (const auto& [first, second, distance] : given.contacts) {
    const double ratio = std::max(distance / diameter, 1.0);
    const double share = counts[first] * counts[second] / (all * all) * (first == second ? 1 : 2);
    factor += share * ((given.box.dimensions == 2 ? ratio : ratio * ratio) - 1);
  }
  return factor;
}

/// The rate at which a particle loses its velocity without any collision.
double forgetting_rate(const Conditions& conditions) {
  const auto [kind, temperature, rate] = conditions.thermostat;
  const bool kicks = kind == Thermostat::Kind::andersen || kind == Thermostat::Kind::langevin;
  return (kicks ? rate : 0) + conditions.drag;
}

void add_scales(const StartRecipe& recipe, std::span<const Stage> stages, AnalysisContext& context) {
  const Box& box = recipe.given.box;
  const StartSums sums(recipe);
  const double count = recipe.particle_count() / recipe.copy_count();
  context.rarest_species = recipe.particle_count();
  for (const double own : sums.counts) {
    if (own > 0) context.rarest_species = std::min(context.rarest_species, own * recipe.copy_count());
  }
  double fraction = recipe.filled_volume() / (volume_of(box.size, box.dimensions) * recipe.guessed_open_share());
  context.diameter = sums.diameters / count;
  const double at_start = fraction;
  std::optional<double> compressibility;
  for (const Stage& stage : stages) {
    if (stage.growth.rate == 0) continue;
    fraction = stage.likely_fraction * (recipe.open_share / recipe.guessed_open_share());
    compressibility = stage.growth.compressibility;
  }
  if (fraction != at_start) context.diameter *= portable_root(fraction / at_start, box.dimensions);

  const double speed = std::sqrt(
      guess_squared_speed(recipe, stages, sums.mean_squared_speed(count, context.conserved_axes), context.diameter));
  if (!(speed > 0)) return;
  context.crossing_time = context.diameter * std::sqrt(box.dimensions) / speed;
  // Falling particles crowd at the floor.
  if (context.gravity != Vec3{}) fraction = std::max(fraction, 0.4);
  // Obstacles may hold the particles in the part of the box where they start.
  if (context.has_obstacles) {
    const double closeness = even_spacing(recipe) / context.spacing();
    fraction =
        std::max(fraction, std::min(at_start * volume_of({closeness, closeness, closeness}, box.dimensions), 0.5));
  }
  const double between_pairs = enskog_free_path(fraction, context.diameter / 2, box.dimensions) /
                               rate_from_contacts(recipe.given, sums.counts, sums.diameters / count);
  // Near jamming, the free path is about a diameter over the compressibility.
  const double path =
      std::min({between_pairs, path_between_obstacles(recipe, context.conditions, context.diameter / 2),
                context.diameter / compressibility.value_or(0x1p-60), longest_side(box.size, box.dimensions)});
  context.free_time = 1 / (speed / path + forgetting_rate(context.conditions));
}

/// Whether any of the first so many `obstacles` is active.
bool has_active(std::size_t obstacles, const Conditions& conditions) {
  std::size_t away = 0;
  for (const ObstacleRole& role : conditions.obstacles) away += role.active || role.first >= obstacles ? 0 : role.count;
  return away < obstacles;
}

/// Stands in for an empty start. It holds the balls that the sources bring, up to a packing fraction of 0.3.
StartRecipe filled_by_sources(StartRecipe recipe, std::span<const Stage> stages) {
  const Box& box = recipe.given.box;
  for (const Stage& stage : stages) {
    for (const ParticleSource& source : stage.conditions.sources) {
      if (source.recycles) continue;
      SpeciesRecipe& kind = recipe.species[source.species];
      const double most =
          0.3 * recipe.open_share * volume_of(box.size, box.dimensions) / ball_volume(kind.radius, box.dimensions);
      const double brought = static_cast<double>(kind.count) + source.rate * stage.expected_duration;
      kind.count = static_cast<std::size_t>(std::min({brought / recipe.copy_count(), most, 1e9}));
    }
  }
  if (recipe.particle_count() == 0) recipe.species.front().count = 1;
  return recipe;
}

}  // namespace

AnalysisContext context_of_stage(const StartRecipe& recipe, std::span<const Stage> stages, std::size_t index) {
  if (recipe.particle_count() == 0) {
    const StartRecipe filled = filled_by_sources(recipe, stages);
    AnalysisContext context = context_of_stage(filled, stages, index);
    context.spacing = [spacing = context.spacing()] { return spacing; };
    recipe.reading_has_used_seed = filled.reading_has_used_seed;
    return context;
  }
  const Stage& stage = stages[index];
  // Many particles in free flight are chaotic, so even samples cannot fall in step with them. Other systems may be
  // periodic.
  const double period = driving_period(stage.conditions);
  const bool falls = stage.gravity != Vec3{};
  const bool may_be_periodic = period > 0 || falls || recipe.particle_count() < 64 || recipe.moves_in_order();
  const bool is_of_format_1 = recipe.defaults == Defaults::of_format_1;
  const double duration = stage.likely_duration && !is_of_format_1 ? *stage.likely_duration : stage.expected_duration;
  const Box box = recipe.whole_box();
  const auto has_friction = [](const Stage& any) { return is_rough(any.conditions); };
  AnalysisContext context{
      .subject = {.box = box,
                  .particles = static_cast<std::size_t>(recipe.particle_count()),
                  .species = recipe.species.size(),
                  .times = {1, is_of_format_1 || !may_be_periodic, period, recipe.seed_for_reading()},
                  .measured_time = std::max(duration - stage.measure_from.value_or(0), 0.0),
                  .samples = 1,
                  .awaits_transient = !stage.measure_from,
                  .skips_start = index == 0 && !stage.measure_from && recipe.places_any() && !is_of_format_1},
      .defaults = recipe.defaults,
      .gravity = stage.gravity,
      .conditions = stage.conditions,
      .has_obstacles = has_active(recipe.given.obstacles.size(), stage.conditions),
      .radii_grow = stage.growth.rate != 0,
      .has_spin = recipe.starts_spinning() || std::ranges::any_of(stages.first(index + 1), has_friction),
      .has_bonds = !recipe.bonds.empty(),
      .may_sleep = stage.conditions.collisions.sleep && permits_sleep(stage),
      .conserved_axes = conserved_axes(box, stage.conditions, has_scatterers(recipe.given.obstacles, recipe.given.box)),
      .spacing = [&recipe, is_of_format_1, falls] {
        return is_of_format_1 ? even_spacing(recipe) : occupied_spacing(recipe, falls);
      }};
  add_scales(recipe, stages.first(index + 1), context);
  return context;
}

}  // namespace carom
