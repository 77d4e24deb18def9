#include "analysis/stage_flow.hpp"

#include <cmath>

#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The last of the axes with the largest weight.
int heaviest_axis(const Vec3& weights, int dimensions) {
  int heaviest = dimensions - 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (weights[axis] > weights[heaviest]) heaviest = axis;
  }
  return heaviest;
}

/// That is the axis of the floor, or else of a wall that drives the particles, or else of a channel's walls.
int gradient_axis_of(const Box& box, const Vec3& gravity, const Conditions& conditions) {
  Vec3 floors{};
  Vec3 drivers{};
  Vec3 walls{};
  Vec3 pulls{};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    pulls[axis] = std::abs(gravity[axis]);
    if (!is_walled(box, axis)) continue;
    floors[axis] = pulls[axis];
    walls[axis] = gravity != Vec3{} ? 1 : 0;
    for (const Wall& wall : {conditions.walls[2 * axis], conditions.walls[2 * axis + 1]})
      drivers[axis] += is_driven(wall) ? 1 : 0;
  }
  for (const Vec3& weights : {floors, drivers, walls}) {
    if (weights != Vec3{}) return heaviest_axis(weights, box.dimensions);
  }
  return heaviest_axis(pulls, box.dimensions);
}

}  // namespace

void StageFlow::add_stage(const Box& box, const Vec3& gravity, const Conditions& conditions) {
  is_sheared = is_sheared || conditions.shear_rate != 0;
  changes_number = changes_number || carom::changes_number(conditions);
  has_travelling_walls = has_travelling_walls || carom::has_travelling_walls(conditions);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (is_periodic(box, axis) && gravity[axis] != 0) streams[axis] = true;
    for (int wall = 0; wall < 2 * box.dimensions; ++wall) {
      if (axis_of(wall) != axis && conditions.walls[wall].velocity[axis] != 0) streams[axis] = true;
    }
  }
  gradient_axis = is_sheared ? 1 : gradient_axis_of(box, gravity, conditions);
}

}  // namespace carom
