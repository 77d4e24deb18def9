#include "particles/geometry.hpp"

#include <cmath>

#include "numerics/portable_math.hpp"

namespace carom {

Space space_of(const Box& box) {
  Space space;
  space.dimensions = box.dimensions;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    space.size[axis] = box.size[axis];
    space.walled[axis] = is_walled(box, axis);
    if (space.walled[axis]) continue;
    space.period[axis] = box.size[axis];
    space.inverse_period[axis] = 1 / box.size[axis];
  }
  space.gravity = box.gravity;
  space.has_gravity = box.gravity != Vec3{};
  return space;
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

void wrap_into_box(Vec3& position, std::array<std::int32_t, 3>& image, const Space& space) {
  for (int axis = 0; axis < space.dimensions; ++axis) {
    const double period = space.period[axis];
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

}  // namespace carom
