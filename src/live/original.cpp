#include "live/original.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/source_mass.hpp"
#include "results/particles/frame_order.hpp"

namespace carom::live {
namespace {

/// The mean squared speed at which a source's balls of this radius enter.
double squared_speed_from(const ParticleSource& source, double radius, int dimensions) {
  const double mass = mass_from(source, radius, dimensions);
  return squared_norm(source.velocity) + source.speed * source.speed + dimensions * source.temperature / mass;
}

/// Gravity pulls along the last axis that has walls, unless the scenario gives it a direction.
Vec3 downwards_in(const Box& box) {
  if (box.gravity != Vec3{}) return box.gravity * (1 / std::sqrt(squared_norm(box.gravity)));
  int upright = box.dimensions - 1;
  while (upright > 0 && !is_walled(box, upright)) --upright;
  Vec3 down{};
  down[is_walled(box, upright) ? upright : box.dimensions - 1] = -1;
  return down;
}

}  // namespace

Original::Original(const ParticleScenario& scenario)
    : size(scenario.start.recipe.given.box.size),
      duration(scenario.stages.back().expected_duration),
      tables_give_radii(!scenario.start.file),
      has_spin(scenario.has_spin()),
      has_sleep(scenario.has_sleep()) {
  run.order_rule = order_rule_of(*scenario.tree);
  // The lengths of bonds and a file's radii cannot be scaled in the tables.
  const auto has_file = [](const Value& species) {
    return species.find("radius") != nullptr && species.find("radius")->find("file") != nullptr;
  };
  const Value* const species = scenario.tree->find("species");
  if (species != nullptr && std::ranges::any_of(*species->as<Value::List>(), has_file)) tables_give_radii = false;
  if (!scenario.start.recipe.bonds.empty()) tables_give_radii = false;
  for (const Stage& stage : scenario.stages) {
    run.take_in(stage.conditions);
    drives = drives.or_else(drives_in(stage.conditions));
    tables_give_radii = tables_give_radii && stage.growth.rate == 0;
    has_drag = has_drag || stage.conditions.drag > 0;
    has_gravity = has_gravity || stage.gravity != Vec3{};
    sources.insert(sources.end(), stage.conditions.sources.begin(), stage.conditions.sources.end());
  }
}

void Original::measure(const ParticleEngine& simulation) {
  const Box& box = simulation.box();
  run.box = box;
  run.most_particles = simulation.size();
  run.bonds.assign(simulation.bonds().begin(), simulation.bonds().end());
  packing_fraction = simulation.packing_fraction();
  down = downwards_in(box);

  const auto count = static_cast<double>(simulation.size());
  double squared_speed = 0;
  for (const Particle& particle : simulation.particles()) {
    if (first_radius == 0) first_radius = particle.radius;
    radius += particle.radius / count;
    largest_radius = std::max(largest_radius, particle.radius);
    squared_speed += squared_norm(particle.velocity) / count;
  }
  for (const ParticleSource& source : sources) {
    if (source.recycles || source.radii.empty()) continue;
    if (radius == 0) radius = source.radii.front();
    squared_speed = std::max(squared_speed, squared_speed_from(source, source.radii.front(), box.dimensions));
  }

  // A typical ball is to pass five diameters a second, or more in a large box.
  const double gravity = std::sqrt(squared_norm(box.gravity));
  const double driven =
      std::max(drives.wall_speed.value_or(0), std::abs(drives.shear_rate.value_or(0)) * box.size[1] / 4);
  squared_speed = std::max({squared_speed, 4 * gravity * radius, driven * driven});
  if (squared_speed == 0) squared_speed = 1;
  const double side = longest_side(box.size, box.dimensions);
  pace = std::max(10 * radius, side / 30) / std::sqrt(squared_speed);
  highest_gravity = std::max(5 * gravity, 5 * squared_speed / side);
}

}  // namespace carom::live
