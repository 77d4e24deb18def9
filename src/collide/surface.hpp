#pragma once

#include <cstdint>
#include <vector>

#include "carom/particles/obstacle.hpp"
#include "collide/flight.hpp"
#include "collide/rebound.hpp"

// When and how a particle meets one smooth piece of an obstacle. `origin_shift` picks a periodic image, in periods.
namespace carom {

/// One smooth piece of an obstacle. Obstacles are cut into such pieces so that each has a single formula for its
/// contact time and its normal, and so that the ObstacleField can sort the pieces into cells.
struct Surface {
  /// A segment is a strip and two balls of no size.
  enum class Kind : std::uint8_t { ball, strip, plane };

  Kind kind = Kind::ball;
  /// The index of the obstacle that it is part of.
  std::uint32_t obstacle = 0;
  Vec3 origin{};
  /// A ball's radius, or a strip's length.
  double extent = 0;
  /// These are unit vectors: the normal of a plane or a strip, and the direction of a strip.
  Vec3 normal{};
  Vec3 along{};

  /// The corners of its bounding box, unless it is a plane.
  Vec3 low{};
  Vec3 high{};

  /// The vector from the origin of one periodic image of the surface to `position`.
  [[nodiscard]] Vec3 offset_of(const Vec3& position, const Vec3& origin_shift, const BoxGeometry& geometry) const {
    return (position - origin) - per_axis_product(origin_shift, geometry.period);
  }

  /// The distance of a point at this offset from the surface. It is negative inside a ball and behind a plane.
  [[nodiscard]] double distance(const Vec3& offset) const;

  /// Whether the point lies beyond one end of a strip, where the ball at that end is what it can touch.
  [[nodiscard]] bool is_beyond_end(const Vec3& offset) const {
    return kind == Kind::strip && (dot(offset, along) < 0 || dot(offset, along) > extent);
  }

  /// The unit vector from the surface towards a particle that touches it.
  [[nodiscard]] Vec3 outward(const Vec3& offset) const;

  /// When the flight hits the surface, or `never`. This is a pure function of the flight.
  [[nodiscard]] double contact_time(const Flight& flight, const Vec3& origin_shift, const EpochParameters& epoch) const;

  /// Starts the particle's next flight with a rebound at `time`. `law` is null in an epoch without materials, and
  /// `lever` is that of the Touch.
  Rebound bounce(const CollidingBall& ball, const ContactLaw<double>* law, double time, const Vec3& origin_shift,
                 const EpochParameters& epoch, double lever = 1) const;
};

void add_surfaces(const Obstacle& obstacle, std::uint32_t index, std::vector<Surface>& surfaces);

}  // namespace carom
