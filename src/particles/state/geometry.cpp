#include "particles/state/geometry.hpp"

#include <cmath>

#include "collide/material_table.hpp"
#include "collide/obstacle_field.hpp"
#include "numerics/portable_math.hpp"

namespace carom {

BoxGeometry geometry_of(const Box& box) {
  BoxGeometry geometry;
  geometry.dimensions = box.dimensions;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    geometry.size[axis] = box.size[axis];
    geometry.walled[axis] = is_walled(box, axis);
    if (geometry.walled[axis]) continue;
    geometry.period[axis] = box.size[axis];
    geometry.inverse_period[axis] = 1 / box.size[axis];
  }
  geometry.tilt = box.tilt;
  return geometry;
}

BoxGeometry geometry_of(const ParticleSystem& system) {
  BoxGeometry geometry = geometry_of(system.box);
  geometry.contacts = ContactTable(system);
  if (!system.obstacles.empty()) geometry.obstacles = std::make_shared<ObstacleField>(system.obstacles, geometry);
  if (!system.conditions.obstacles.empty())
    geometry.roles = std::make_shared<ObstacleRoles>(system.conditions.obstacles);
  return geometry;
}

bool has_travelling_walls(const Conditions& conditions) {
  for (int wall = 0; wall < wall_count; ++wall) {
    if (travels(conditions.walls[wall], wall / 2)) return true;
  }
  return false;
}

bool has_sinks(const Conditions& conditions) {
  return std::ranges::any_of(conditions.walls, &Wall::absorbs) ||
         std::ranges::any_of(conditions.obstacles,
                             [](const ObstacleRole& role) { return role.active && role.absorbs; });
}

bool has_bath(const Conditions& conditions) {
  return conditions.thermostat.kind == Thermostat::Kind::andersen ||
         conditions.thermostat.kind == Thermostat::Kind::langevin ||
         std::ranges::any_of(conditions.walls, [](const Wall& wall) { return wall.temperature > 0; }) ||
         std::ranges::any_of(conditions.obstacles,
                             [](const ObstacleRole& role) { return role.active && role.temperature > 0; });
}

std::array<bool, 3> conserved_axes(const Box& box, const Conditions& conditions, bool has_scatterers) {
  std::array<bool, 3> conserved{};
  const bool has_walls = periodic_axis_count(box) < box.dimensions;
  const bool may_sleep = conditions.collisions.sleep && box.gravity != Vec3{};
  if (has_bath(conditions) || has_scatterers || may_sleep || changes_number(conditions) ||
      (has_walls && has_rough_surfaces(conditions)))
    return conserved;
  for (int axis = 0; axis < 3; ++axis) conserved[axis] = is_periodic(box, axis);
  return conserved;
}

double narrowest_gap(const Box& box, const Conditions& conditions) {
  double gap = never;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    const double strokes =
        std::abs(conditions.walls[2 * axis].amplitude) + std::abs(conditions.walls[2 * axis + 1].amplitude);
    gap = std::min(gap, box.size[axis] - strokes);
  }
  return gap;
}

double cube_side(double volume, const Vec3& size, int dimensions) {
  Vec3 sides = size;
  if (dimensions == 2) sides[2] = never;
  std::ranges::sort(sides);
  for (int axis = 0;; ++axis) {
    const double side = portable_root(volume, dimensions - axis);
    if (side <= sides[axis] || axis + 1 == dimensions) return side;
    volume /= sides[axis];
  }
}

namespace {

void wrap_each_axis(Vec3& position, std::array<std::int32_t, 3>& image, const BoxGeometry& geometry) {
  for (int axis = 0; axis < geometry.dimensions; ++axis) {
    const double period = geometry.period[axis];
    double& coordinate = position[axis];
    if (period == 0 || (coordinate >= 0 && coordinate < period)) continue;
    double periods = std::floor(coordinate / period);
    coordinate = std::max(coordinate - periods * period, 0.0);
    if (coordinate >= period) {  // By rounding, from just below a side.
      coordinate = 0;
      ++periods;
    }
    image[axis] = static_cast<std::int32_t>(image[axis] + static_cast<std::int64_t>(periods));
  }
}

/// Returns by how many periods along y the position has been moved down.
double wrap_with_tilt(Vec3& position, std::array<std::int32_t, 3>& image, double tilt, const BoxGeometry& geometry) {
  const double before = image[1];
  wrap_each_axis(position, image, geometry);
  const double crossed = image[1] - before;
  if (crossed == 0 || tilt == 0) return crossed;
  position[0] -= crossed * tilt;
  wrap_each_axis(position, image, geometry);
  return crossed;
}

}  // namespace

void wrap_into_box(Vec3& position, std::array<std::int32_t, 3>& image, const BoxGeometry& geometry) {
  wrap_with_tilt(position, image, geometry.tilt, geometry);
}

void wrap_into_box(Vec3& position, Vec3& velocity, std::array<std::int32_t, 3>& image, double time,
                   const EpochParameters& epoch) {
  if (!epoch.is_tilted) {
    wrap_each_axis(position, image, epoch);
    return;
  }
  const double tilt = tilt_at(time, epoch);
  velocity[0] -= wrap_with_tilt(position, image, tilt, epoch) * epoch.image_speed;
  image[0] = static_cast<std::int32_t>(image[0] + static_cast<std::int64_t>(epoch.periods_in_tilt(tilt)) * image[1]);
}

bool lets_balls_sleep(const Vec3& gravity, const Conditions& conditions, bool radii_grow) {
  return gravity != Vec3{} && conditions.thermostat.kind == Thermostat::Kind::none && !radii_grow &&
         conditions.shear_rate == 0 && !has_travelling_walls(conditions);
}

}  // namespace carom
