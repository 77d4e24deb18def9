#include "particles/validation/obstacle_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collide/mesh_seams.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/shapes.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/setting_faults.hpp"
#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// The periodic images of an obstacle are searched one by one, so its points must lie within a few periods of the box.
std::optional<std::string> point_fault(std::string_view name, const Vec3& point, const Box& box) {
  if (const auto fault = vector_fault(point, box.dimensions)) return fmt::format("has a {} that {}", name, *fault);
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!is_periodic(box, axis) || std::abs(point[axis] / box.size[axis] - 0.5) <= 2.5) continue;
    return fmt::format("reaches {} = {}, far outside the periodic box; use 0 to {}", axis_names[axis], point[axis],
                       box.size[axis]);
  }
  return std::nullopt;
}

std::optional<std::string> radius_fault(double radius, bool is_of_container, const Box& box) {
  double largest = largest_magnitude;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (is_periodic(box, axis)) largest = std::min(largest, 1000 * box.size[axis]);
  }
  return range_fault("radius", radius, is_of_container ? smallest_magnitude : 0, largest);
}

std::optional<std::string> shape_fault(const FixedBall& ball, const Box& box) {
  if (auto fault = radius_fault(ball.radius, ball.inside, box)) return fault;
  return point_fault("centre", ball.center, box);
}

std::optional<std::string> shape_fault(const Segment& segment, const Box& box) {
  if (box.dimensions != 2) return "is a segment in three dimensions; use a cylinder or a mesh there";
  for (const Vec3& end : {segment.from, segment.to}) {
    if (auto fault = point_fault("point", end, box)) return fault;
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
        "has a normal with a part along {}, which is periodic; use 0 there, walls for that axis, or a {}",
        axis_names[axis], box.dimensions == 2 ? "segment" : "mesh");
  }
  return std::nullopt;
}

std::optional<std::string> shape_fault(const Cylinder& cylinder, const Box& box) {
  if (box.dimensions != 3) return "is a cylinder in two dimensions; use a ball or segments there";
  if (auto fault = radius_fault(cylinder.radius, cylinder.inside, box)) return fault;
  for (const Vec3& end : {cylinder.from, cylinder.to}) {
    if (auto fault = point_fault("point", end, box)) return fault;
  }
  if (squared_norm(cylinder.to - cylinder.from) >= smallest_magnitude * smallest_magnitude) return std::nullopt;
  return "has no length; use the centres of its two ends for `from` and `to`";
}

std::optional<std::string> shape_fault(const Mesh& mesh, const Box& box) {
  if (box.dimensions != 3) return "is a mesh in two dimensions; use segments there";
  if (auto fault = triangles_fault(mesh)) return fault;
  if (auto fault = place_fault(bounds_of(mesh), box)) return *fault + ", by the mesh's `scale` and `offset`";
  const auto edge = mesh.side == Mesh::Side::both ? std::nullopt : seams_of(mesh).free_edge;
  if (!edge) return std::nullopt;
  return fmt::format(
      "is not closed, so it has no inside: no triangle adjoins the edge from {} to {}; mend the mesh, or leave out "
      "`inside` and place the balls by a region",
      format_vector((*edge)[0], 3), format_vector((*edge)[1], 3));
}

/// A container that overlapped its own periodic images would have no clear inside.
std::optional<std::string> container_fault(const Obstacle& container, const Box& box) {
  const Vec3 size = bounds_within(container, geometry_of(box)).size();
  for (int axis = 0; axis < box.dimensions; ++axis) {
    // Single precision is all that a mesh may have.
    const double slack = std::holds_alternative<Mesh>(container) ? 1e-6 : 1e-12;
    if (!is_periodic(box, axis) || size[axis] == never || size[axis] <= box.size[axis] * (1 + slack)) continue;
    return fmt::format(
        R"(is a container that is {} wide along {}, where the box repeats after {}; use a larger box, or the boundary "walls")",
        size[axis], axis_names[axis], box.size[axis]);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> obstacle_fault(const Obstacle& obstacle, const Box& box) {
  auto fault = std::visit([&](const auto& shape) { return shape_fault(shape, box); }, obstacle);
  return fault || !is_container(obstacle) ? fault : container_fault(obstacle, box);
}

std::optional<std::string> triangles_fault(const Mesh& mesh) {
  if (mesh.triangles.size() > max_triangles)
    return fmt::format("has {} triangles; use at most {}", mesh.triangles.size(), max_triangles);
  bool has_area = false;
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    for (const Vec3& corner : triangle) {
      if (const auto fault = vector_fault(corner, 3)) return "has a corner that " + *fault;
    }
    has_area = has_area || covers_area(triangle);
  }
  if (has_area) return std::nullopt;
  return "has no triangle with an area; use corners that do not lie on one line";
}

std::optional<std::string> place_fault(const Bounds& bounds, const Box& box) {
  auto fault = point_fault("corner", bounds.low, box);
  return fault ? fault : point_fault("corner", bounds.high, box);
}

std::optional<std::uint32_t> find_obstacle(const Vec3& position, double radius, std::int32_t species,
                                           const BoxGeometry& geometry) {
  std::optional<std::uint32_t> found;
  if (!geometry.obstacles) return found;
  found = geometry.obstacles->mesh_barring(position, species, geometry);
  if (found) return found;
  geometry.obstacles->for_within(position, radius, species, geometry, [&](const Surface& surface, const Vec3& offset) {
    const double contact = radius + (surface.kind == Surface::Kind::ball ? surface.extent : radius);
    if (surface.distance(offset) < radius - overlap_tolerance * contact) found = surface.obstacle;
  });
  return found;
}

std::optional<std::string> obstacle_overlap_fault(const Particle& particle, const BoxGeometry& geometry) {
  const auto obstacle = find_obstacle(particle.position, particle.radius, particle.species, geometry);
  if (!obstacle) return std::nullopt;
  const Obstacle& shape = geometry.obstacles->obstacles()[*obstacle];
  const bool is_plane = std::holds_alternative<Plane>(shape);
  const char* const relation = is_container(shape) ? "is not wholly inside" : "overlaps";
  return fmt::format("the ball at {} {} obstacle {}, counted from 0; move it, or {}",
                     format_vector(particle.position, geometry.dimensions),
                     is_plane ? "is not wholly in front of" : relation, *obstacle,
                     is_plane ? "turn the plane's normal round" : "use a smaller radius");
}

}  // namespace carom
