#include "collide/material_table.hpp"

#include <algorithm>
#include <optional>

#include "collide/rebound.hpp"

namespace carom {
namespace {

/// Fills the gaps of `own` from `usual`.
Material inherit(Material own, const Material& usual) {
  if (!own.restitution && !own.viscoelastic) {
    own.restitution = usual.restitution;
    own.viscoelastic = usual.viscoelastic;
  }
  if (!own.friction) own.friction = usual.friction;
  if (!own.tangential_restitution) own.tangential_restitution = usual.tangential_restitution;
  if (!own.extra_speed) own.extra_speed = usual.extra_speed;
  return own;
}

double grip_of(const Material& material) {
  return material.friction == 0.0 ? 0 : 1 + material.tangential_restitution.value_or(material.friction ? 0 : -1);
}

/// Finds the ContactLaw's `viscosity` by bisection. The restitution falls steadily, and is under 8 / x^3.
double viscosity_of(const Viscoelastic& given) {
  if (given.restitution >= 1) return 0;
  double low = 0;
  double high = 1;
  while (scalar::viscoelastic_restitution(high) > given.restitution) high *= 2;
  for (int halving = 0; halving < 120; ++halving) {
    const double middle = (low + high) / 2;
    (scalar::viscoelastic_restitution(middle) > given.restitution ? low : high) = middle;
  }
  return high * high * high * high * high / given.speed;
}

MaterialTable::Law law_of(const Material& material) {
  return {.restitution = material.viscoelastic ? 1 : material.restitution.value_or(1),
          .viscosity = material.viscoelastic ? viscosity_of(*material.viscoelastic) : 0,
          .grip = grip_of(material),
          .friction = material.friction.value_or(unlimited_friction),
          .extra_speed = material.extra_speed.value_or(0)};
}

bool changes_energy(const MaterialTable::Law& law) {
  return law.restitution < 1 || law.viscosity > 0 || law.extra_speed > 0 || scalar::has_lossy_friction(law);
}

}  // namespace

Material usual_pair_material(const Collisions& given) {
  return {given.restitution, given.viscoelastic, given.friction, given.tangential_restitution,
          given.extra_speed, given.steps};
}

Material usual_surface_material(const Collisions& given) {
  return {given.wall_restitution, given.wall_viscoelastic, given.wall_friction, given.wall_tangential_restitution, 0};
}

MaterialTable::MaterialTable(const Conditions& conditions) : conditions_(conditions) {
  const auto& [pairs, walls, obstacles] = conditions.materials;
  const Material of_pairs = usual_pair_material(conditions.collisions);
  for (const PairMaterial& pair : pairs) species_ = std::max({species_, pair.first + 1, pair.second + 1});
  pair_places_.resize(static_cast<std::size_t>(species_) * species_);
  pair_laws_.push_back(law_of(of_pairs));
  for (const auto& [a, b, material] : pairs) {
    pair_places_[a * species_ + b] = pair_places_[b * species_ + a] = static_cast<std::uint32_t>(pair_laws_.size());
    pair_laws_.push_back(law_of(inherit(material, of_pairs)));
  }
  pairs_are_inelastic_ = std::ranges::any_of(pair_laws_, changes_energy);

  const Material of_surfaces = usual_surface_material(conditions.collisions);
  surface_law_ = law_of(of_surfaces);
  std::ranges::transform(walls, wall_laws_.begin(),
                         [&](const Material& material) { return law_of(inherit(material, of_surfaces)); });
  for (const auto& [first, count, material] : obstacles)
    obstacle_ranges_.push_back({first, first + count, law_of(inherit(material, of_surfaces))});
  std::ranges::sort(obstacle_ranges_, {}, &ObstacleRange::first);
  surfaces_are_inelastic_ = changes_energy(surface_law_) || std::ranges::any_of(wall_laws_, changes_energy) ||
                            std::ranges::any_of(obstacle_ranges_, changes_energy, &ObstacleRange::law);
}

const MaterialTable::Law& MaterialTable::of_obstacle(std::size_t obstacle) const {
  const auto range = std::ranges::upper_bound(obstacle_ranges_, obstacle, {}, &ObstacleRange::end);
  return range != obstacle_ranges_.end() && range->first <= obstacle ? range->law : surface_law_;
}

bool MaterialTable::pairs_are_plain() const {
  return std::ranges::all_of(pair_laws_, [&](const Law& law) {
    return law.restitution == conditions_.collisions.restitution && law.viscosity == 0 && law.grip == 0 &&
           law.extra_speed == 0;
  });
}

double MaterialTable::largest_extra_speed() const {
  return std::ranges::max(pair_laws_, {}, &Law::extra_speed).extra_speed;
}

bool has_plain_contacts(const Conditions& conditions) {
  const Collisions& given = conditions.collisions;
  const auto& [pairs, walls, obstacles] = conditions.materials;
  const auto has_steps_alone = [](const PairMaterial& pair) {
    return pair.material.steps && pair.material == Material{.steps = pair.material.steps};
  };
  return !given.viscoelastic && !given.wall_viscoelastic && given.extra_speed == 0 && !is_rough(conditions) &&
         std::ranges::all_of(pairs, has_steps_alone) && walls == Materials{}.walls && obstacles.empty();
}

bool has_rough_surfaces(const Conditions& conditions) {
  const Material usual = usual_surface_material(conditions.collisions);
  const auto has_grip = [&](const Material& own) {
    return (own.friction || own.tangential_restitution) && grip_of(inherit(own, usual)) > 0;
  };
  return grip_of(usual) > 0 || std::ranges::any_of(conditions.materials.walls, has_grip) ||
         std::ranges::any_of(conditions.materials.obstacles, has_grip, &ObstacleMaterial::material);
}

bool is_rough(const Conditions& conditions) {
  const Material usual = usual_pair_material(conditions.collisions);
  const auto has_grip = [&](const PairMaterial& pair) { return grip_of(inherit(pair.material, usual)) > 0; };
  return grip_of(usual) > 0 || std::ranges::any_of(conditions.materials.pairs, has_grip) ||
         has_rough_surfaces(conditions);
}

bool is_elastic(const Conditions& conditions) {
  const MaterialTable table(conditions);
  return !table.pairs_are_inelastic() && !table.surfaces_are_inelastic();
}

}  // namespace carom
