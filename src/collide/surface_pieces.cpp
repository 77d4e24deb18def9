// Cuts obstacles into surfaces: add_surfaces() of surface.hpp.
#include <cmath>
#include <variant>

#include "collide/convex_bodies.hpp"
#include "collide/shapes.hpp"
#include "collide/surface.hpp"

namespace carom {
namespace {

struct PieceCutter {
  void add(Surface surface) const {
    surface.obstacle = index;
    surfaces.push_back(surface);
  }

  void operator()(const FixedBall& ball) const {
    const auto [low, high] = bounds_of(ball);
    add({.kind = ball.inside ? Surface::Kind::hollow_ball : Surface::Kind::ball,
         .origin = ball.center,
         .extent = ball.radius,
         .low = low,
         .high = high});
  }

  void operator()(const Plane& plane) const {
    add({.kind = Surface::Kind::plane, .origin = plane.point, .normal = unit_vector(plane.normal)});
  }

  void operator()(const Segment& segment) const {
    const auto& [from, to] = segment;
    const Vec3 along = unit_vector(to - from);
    add({.kind = Surface::Kind::strip,
         .origin = from,
         .extent = std::sqrt(squared_norm(to - from)),
         .normal = {-along[1], along[0], 0},
         .along = along,
         .low = per_axis_min(from, to),
         .high = per_axis_max(from, to)});
    (*this)(FixedBall{from, 0});
    (*this)(FixedBall{to, 0});
  }

  void operator()(const Cylinder& cylinder) const {
    const auto& [from, to, radius, inside] = cylinder;
    const auto [low, high] = bounds_of(cylinder);
    const Surface body{.kind = inside ? Surface::Kind::tube : Surface::Kind::cylinder,
                       .origin = (from + to) * 0.5,
                       .extent = radius,
                       .along = unit_vector(to - from),
                       .half_length = std::sqrt(squared_norm(to - from)) / 2,
                       .low = low,
                       .high = high};
    add(body);
    const auto add_lid = [&](const Vec3& normal) {
      add({.kind = Surface::Kind::lid, .origin = body.origin, .normal = normal, .half_length = body.half_length});
    };
    if (inside && has_lid(cylinder, from, box)) add_lid(body.along);
    if (inside && has_lid(cylinder, to, box)) add_lid(body.along * -1);
  }

  void operator()(const Mesh& mesh) const {
    for (const Mesh::Triangle& triangle : mesh.triangles) {
      if (!covers_area(triangle)) continue;
      const auto& [a, b, c] = triangle;
      // Rounding tilts the normal of a sliver. That does no harm as long as its plane holds the longest side.
      add({.kind = Surface::Kind::triangle,
           .origin = a,
           .normal = unit_vector(across_axis(cross(b - a, c - a), unit_vector(longest_edge(triangle)))),
           .along = b - a,
           .across = c - a,
           .low = per_axis_min(a, per_axis_min(b, c)),
           .high = per_axis_max(a, per_axis_max(b, c))});
    }
  }

  std::uint32_t index;
  const BoxGeometry& box;
  std::vector<Surface>& surfaces;
};

}  // namespace

void add_surfaces(const Obstacle& obstacle, std::uint32_t index, const BoxGeometry& box,
                  std::vector<Surface>& surfaces) {
  std::visit(PieceCutter{index, box, surfaces}, obstacle);
}

}  // namespace carom
