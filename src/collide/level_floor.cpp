#include "collide/level_floor.hpp"

#include "collide/obstacle_field.hpp"
#include "collide/wall.hpp"

namespace carom {

bool lies_on_level_floor(const Flight& flight, std::int32_t species, const EpochParameters& epoch) {
  // This is more than the gap that a sleeper can have.
  const double reach = flight.radius / 8;
  const double weight = epoch.gravity_size * (1 - 1e-12);
  for (int wall = 0; wall < 2 * epoch.dimensions; ++wall) {
    if (epoch.walled[axis_of(wall)] && weight_on(wall, epoch) > weight && gap_to_wall(flight, wall, epoch) < reach)
      return true;
  }
  if (!epoch.obstacles) return false;
  bool lies = false;
  epoch.obstacles->for_within(
      flight.position, flight.radius + reach, species, epoch, [&](const Surface& surface, const Vec3& offset) {
        lies = lies || (surface.kind != Surface::Kind::ball && -dot(surface.outward(offset), epoch.gravity) > weight);
      });
  return lies;
}

}  // namespace carom
