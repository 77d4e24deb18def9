#include "particles/validation/obstacle_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collide/obstacle_field.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// The periodic images of an obstacle are searched one by one, so its points must lie within a few periods of the box.
std::optional<std::string> place_fault(std::string_view name, const Vec3& point, const Box& box) {
  if (const auto fault = vector_fault(point, box.dimensions)) return fmt::format("has a {} that {}", name, *fault);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!is_periodic(box, axis) || std::abs(point[axis] / box.size[axis] - 0.5) <= 2.5) continue;
    return fmt::format("reaches {} = {}, far outside the periodic box; use 0 to {}", axis_names[axis], point[axis],
                       box.size[axis]);
  }
  return std::nullopt;
}

std::optional<std::string> shape_fault(const FixedBall& ball, const Box& box) {
  double largest = largest_magnitude;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (is_periodic(box, axis)) largest = std::min(largest, 1000 * box.size[axis]);
  }
  if (auto fault = range_fault("radius", ball.radius, 0, largest)) return fault;
  return place_fault("centre", ball.center, box);
}

std::optional<std::string> shape_fault(const Segment& segment, const Box& box) {
  if (box.dimensions != 2) return "is a segment in three dimensions; use balls and planes there";
  for (const Vec3& end : {segment.from, segment.to}) {
    if (auto fault = place_fault("point", end, box)) return fault;
  }
  if (squared_norm(segment.to - segment.from) >= smallest_magnitude * smallest_magnitude) return std::nullopt;
  return "has no length; use two different ends, or a ball of radius 0";
}

std::optional<std::string> shape_fault(const Plane& plane, const Box& box) {
  if (const auto fault = vector_fault(plane.point, box.dimensions)) return "has a point that " + *fault;
  if (const auto fault = vector_fault(plane.normal, box.dimensions)) return "has a normal that " + *fault;
  if (squared_norm(plane.normal) < smallest_magnitude * smallest_magnitude) {
    return "has a normal of no length; use the direction from the plane towards the balls";
  }
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!is_periodic(box, axis) || plane.normal[axis] == 0) continue;
    return fmt::format(
        "has a normal with a part along {}, which is periodic; use 0 there, walls for that axis, or a segment",
        axis_names[axis]);
  }
  return std::nullopt;
}

std::optional<std::string> shape_fault(const auto& /*shape*/, const Box& /*box*/) { return "has an unknown shape"; }

}  // namespace

std::optional<std::string> obstacle_fault(const Obstacle& obstacle, const Box& box) {
  return std::visit([&](const auto& shape) { return shape_fault(shape, box); }, obstacle);
}

std::optional<std::uint32_t> find_obstacle(const Vec3& position, double radius, std::int32_t species,
                                           const BoxGeometry& geometry) {
  std::optional<std::uint32_t> found;
  if (!geometry.obstacles) return found;
  geometry.obstacles->for_within(position, radius, species, geometry, [&](const Surface& surface, const Vec3& offset) {
    const double contact = radius + (surface.kind == Surface::Kind::ball ? surface.extent : radius);
    if (surface.distance(offset) < radius - overlap_tolerance * contact) found = surface.obstacle;
  });
  return found;
}

std::optional<std::string> obstacle_overlap_fault(const Particle& particle, const BoxGeometry& geometry) {
  const auto obstacle = find_obstacle(particle.position, particle.radius, particle.species, geometry);
  if (!obstacle) return std::nullopt;
  const bool is_plane = std::holds_alternative<Plane>(geometry.obstacles->obstacles()[*obstacle]);
  return fmt::format("the ball at {} {} obstacle {}, counted from 0; move it, or {}",
                     format_vector(particle.position, geometry.dimensions),
                     is_plane ? "is not wholly in front of" : "overlaps", *obstacle,
                     is_plane ? "turn the plane's normal round" : "use a smaller radius");
}

}  // namespace carom
