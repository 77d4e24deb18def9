#pragma once

#include <cstdint>
#include <vector>

#include "carom/particles/obstacle.hpp"
#include "collide/convex_gap.hpp"
#include "collide/flight.hpp"
#include "collide/rebound.hpp"

// When and how a particle meets one piece of an obstacle. `origin_shift` picks a periodic image, in periods.
namespace carom {

/// One piece of an obstacle. Obstacles are cut into such pieces so that each has a single rule for its contact time and
/// its normal, and so that the ObstacleField can sort the pieces by place.
struct Surface {
  /// A segment is a strip and two balls of no size. A cylindrical container is an endless tube and up to two lids. The
  /// order matters to has_one_image() and is_of_container().
  enum class Kind : std::uint8_t { ball, strip, cylinder, triangle, plane, lid, hollow_ball, tube };

  Kind kind = Kind::ball;
  /// The index of the obstacle that it is part of.
  std::uint32_t obstacle = 0;
  /// For a cylinder and for all parts of a container, this is the centre of the whole.
  Vec3 origin{};
  /// The radius of anything round, or a strip's length.
  double extent = 0;
  /// The unit normal of anything flat.
  Vec3 normal{};
  /// The unit vector along a strip, a cylinder or a tube. For a triangle, this and `across` lead from the origin to the
  /// other two corners.
  Vec3 along{};
  Vec3 across{};
  /// The distance from the origin to a cylinder's ends, or to a lid.
  double half_length = 0;

  /// The corners of its bounding box, unless it has only one image.
  Vec3 low{};
  Vec3 high{};

  /// Whether the shift is always zero. A plane has no periodic images, and a ball is inside the nearest image of a
  /// container.
  [[nodiscard]] bool has_one_image() const { return kind >= Kind::plane; }
  [[nodiscard]] bool is_of_container() const { return kind >= Kind::lid; }

  /// The vector from the origin of one periodic image of the surface to `position`.
  [[nodiscard]] Vec3 offset_of(const Vec3& position, const Vec3& origin_shift, const BoxGeometry& geometry) const {
    if (is_of_container()) return nearest_image(position - origin, geometry);
    return (position - origin) - per_axis_product(origin_shift, geometry.period);
  }

  /// The distance of a point at this offset from the surface. It is negative inside a solid, outside a container and
  /// behind a plane.
  [[nodiscard]] double distance(const Vec3& offset) const;

  /// Whether the point lies beyond one end of a strip, where the ball at that end is what it can touch.
  [[nodiscard]] bool is_beyond_end(const Vec3& offset) const {
    return kind == Kind::strip && (dot(offset, along) < 0 || dot(offset, along) > extent);
  }

  /// The unit vector from the surface towards a particle that touches it.
  [[nodiscard]] Vec3 outward(const Vec3& offset) const;

  /// The acceleration that holds a touching ball of this `radius` against the surface. It comes from gravity, and
  /// inside a container also from the curve that the ball must follow.
  [[nodiscard]] double pressing(const Vec3& offset, const Vec3& velocity, double radius,
                                const EpochParameters& epoch) const;

  /// When the flight hits the surface, or `never`. This is a pure function of the flight, except that a hit after
  /// `until` may be missed.
  [[nodiscard]] double contact_time(const Flight& flight, const Vec3& origin_shift, const EpochParameters& epoch,
                                    double until = never) const;

  /// Starts the particle's next flight with a rebound at `time`. `law` is null in an epoch without materials, and
  /// `lever` is that of the Touch.
  Rebound bounce(const CollidingBall& ball, const ContactLaw<double>* law, double time, const Vec3& origin_shift,
                 const EpochParameters& epoch, double lever = 1) const;

  /// Nudges the velocity of a flight that begins on the surface, until contact_time() sees the ball leave.
  void see_off(Flight& flight, const Vec3& origin_shift, const EpochParameters& epoch) const;

 private:
  /// This is for cylinders and triangles.
  [[nodiscard]] Clearance clearance(const Vec3& offset) const;
  /// The part of a vector that can lead away from the centre of a hollow ball, or from the axis of a tube.
  [[nodiscard]] Vec3 radial(const Vec3& vector) const;
  [[nodiscard]] double delay_to_flat(const Passage& passage) const;
  void nudge(Flight& flight, const Vec3& offset, const Vec3& unit, const EpochParameters& epoch) const;
};

/// Appends the pieces of the obstacle that has this `index`.
void add_surfaces(const Obstacle& obstacle, std::uint32_t index, const BoxGeometry& box,
                  std::vector<Surface>& surfaces);

}  // namespace carom
