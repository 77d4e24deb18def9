#include "collide/convex_bodies.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace carom {
namespace {

/// A ball that is beyond an edge by less than this share of its distance counts as over the face. Rounding could not
/// tell which of two faces in one plane it meets first, and so the seam between them would deflect it.
constexpr double seam_width = 1e-7;

}  // namespace

Vec3 radial_direction(const Vec3& radial, const Vec3& axis) {
  const Vec3 direction =
      squared_norm(radial) > 0 ? radial : across_axis(std::abs(axis[0]) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}, axis);
  return unit_vector(direction);
}

Clearance clearance_from_cylinder(const Vec3& point, const Vec3& axis, double radius, double half_length) {
  const double height = dot(point, axis);
  const Vec3 radial = across_axis(point, axis);
  const Clearance side{std::sqrt(squared_norm(radial)) - radius, radial_direction(radial, axis)};
  const Clearance end{std::abs(height) - half_length, height < 0 ? axis * -1 : axis};
  const Clearance& further = side.distance > end.distance ? side : end;
  if (std::min(side.distance, end.distance) <= seam_width * std::max(further.distance, 0.0)) return further;
  const double distance = std::sqrt(side.distance * side.distance + end.distance * end.distance);
  return {distance, (side.outward * side.distance + end.outward * end.distance) * (1 / distance)};
}

Clearance clearance_from_triangle(const Vec3& point, const Vec3& first, const Vec3& second, const Vec3& normal) {
  const std::array corners{Vec3{}, first, second, Vec3{}};
  double least = never;
  Vec3 from_edge{};
  for (int edge = 0; edge < 3; ++edge) {
    const Vec3 side = corners[edge + 1] - corners[edge];
    const Vec3 offset = point - corners[edge];
    if (dot(cross(side, offset), normal) >= 0) continue;
    const Vec3 away = offset - side * std::clamp(dot(offset, side) / squared_norm(side), 0.0, 1.0);
    if (squared_norm(away) >= least) continue;
    least = squared_norm(away);
    from_edge = away;
  }
  const double height = dot(point, normal);
  if (least == never || squared_norm(cross(from_edge, normal)) <= seam_width * seam_width * least)
    return {std::abs(height), height < 0 ? normal * -1 : normal};
  const double distance = std::sqrt(least);
  return {distance, from_edge * (1 / distance)};
}

}  // namespace carom
