#include "scenario/particles/box_sizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collide/obstacle_roles.hpp"
#include "collide/open_volume.hpp"
#include "collide/shapes.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/obstacle_faults.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/box_reader.hpp"

namespace carom {
namespace {

/// A box around all containers, with a margin so that none reaches a wall or spans a period.
Vec3 size_around_containers(const Setting& box, const ParticleSystem& given) {
  const int dimensions = given.box.dimensions;
  Vec3 size{};
  for (const Obstacle& obstacle : given.obstacles) {
    if (!is_container(obstacle)) continue;
    const Bounds bounds = bounds_of(obstacle);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (bounds.low[axis] < -1e-6 * bounds.size()[axis]) {
        box.complain(fmt::format(
            "has no size, and a container reaches {} = {}; a box begins at the origin, so move the container up",
            axis_names[axis], bounds.low[axis]));
      }
      const double margin = std::clamp(bounds.low[axis], bounds.size()[axis] / 64, bounds.size()[axis]);
      size[axis] = std::max(size[axis], bounds.high[axis] + margin);
    }
  }
  for (int axis = 0; axis < dimensions; ++axis)
    size[axis] = size[axis] >= smallest_magnitude ? std::min(size[axis], largest_magnitude) : 1;
  return size;
}

/// The open volume in a box of this size. It is zero if the box is too small for the obstacles.
double open_volume_at(const Vec3& size, ParticleSystem& system) {
  system.box.size = size;
  if (std::ranges::any_of(system.obstacles,
                          [&](const Obstacle& own) { return obstacle_fault(own, system.box).has_value(); }))
    return 0;
  return open_share(geometry_of(system), {{}, size}) * volume_of(size, system.box.dimensions);
}

/// Enlarges a box, in its proportions, until its open volume is what its whole volume was. Returns nothing if no size
/// does that. The secant method needs only two steps if the box holds all obstacles, and bisection guards it.
std::optional<Vec3> size_with_room(const Vec3& bare, ParticleSystem& system) {
  const int dimensions = system.box.dimensions;
  const double wanted = volume_of(bare, dimensions);
  double too_small = 1;
  double too_large = never;
  // These are the last box's volume and open volume, over the volume that is wanted.
  double last = 0;
  double last_open = 0;
  for (double ratio = 1; ratio < 1e12 && too_large - too_small > 1e-13 * too_small;) {
    const Vec3 size = ratio == 1 ? bare : bare * portable_root(ratio, dimensions);
    const double open = open_volume_at(size, system) / wanted;
    if (std::abs(open - 1) <= 1e-12 * ratio || (too_large - too_small < 1e-7 * ratio && std::abs(open - 1) < 1e-4))
      return size;
    (open < 1 ? too_small : too_large) = ratio;
    double next = ratio + (1 - open) * (last > 0 ? (ratio - last) / (open - last_open) : 1);
    if (!(next > too_small && next < std::min(too_large, 16 * ratio)))
      next = std::min((too_small + too_large) / 2, 4 * ratio);
    last = ratio;
    last_open = open;
    ratio = next;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_fraction_in_container(const Setting& box, const StartRecipe& recipe, ParticleSystem& system) {
  const Setting fraction = box["packing_fraction"];
  const double open = open_volume_at(
      box.has("size") ? box["size"].vector(system.box.dimensions) : size_around_containers(box, system), system);
  const double each = recipe.filled_volume() / recipe.particle_count();
  fraction.refuse(fmt::format(
      "a container fixes the volume, so scaling the box cannot give that. Leave the key out{}",
      open > 0 ? fmt::format(", and use {:.0f} balls for this fraction", fraction.real() * open / each) : ""));
}

}  // namespace

Vec3 choose_box_size(const Setting& box, const StartRecipe& recipe, const std::optional<Vec3>& lattice_shape) {
  const ParticleSystem& given = recipe.given;
  const bool has_fraction = box.has("packing_fraction");
  if (!has_fraction && !box.has("size") && std::ranges::any_of(given.obstacles, is_container))
    return size_around_containers(box, given);
  const Vec3 bare = read_box_size(box, given.box.dimensions, recipe.filled_volume(), lattice_shape);
  if (!has_fraction || given.obstacles.empty() || recipe.defaults == Defaults::of_format_1) return bare;

  ParticleSystem system{.box = given.box, .obstacles = given.obstacles, .conditions = given.conditions};
  const ObstacleRoles roles(given.conditions.obstacles);
  for (std::size_t index = 0; index < given.obstacles.size(); ++index) {
    if (is_container(given.obstacles[index]) && roles.acts_on(index, unlisted_species))
      refuse_fraction_in_container(box, recipe, system);
  }
  if (const auto size = size_with_room(bare, system)) return *size;
  // An obstacle that is faulty in the bare box gets its own message.
  if (open_volume_at(bare, system) == 0 && std::ranges::any_of(given.obstacles, [&](const Obstacle& own) {
        return obstacle_fault(own, system.box).has_value();
      }))
    return bare;
  box["packing_fraction"].refuse("the obstacles leave too little room in a box of any size. Give box.size instead");
}

}  // namespace carom
