#include "collide/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <variant>

namespace carom {
namespace {

/// Lengths that differ by this share of the box's side count as equal.
constexpr double typing_error = 1e-9;

Bounds extent_of(const FixedBall& ball) {
  const Vec3 corner{ball.radius, ball.radius, ball.radius};
  return {ball.center - corner, ball.center + corner};
}

Bounds extent_of(const Segment& segment) {
  return {per_axis_min(segment.from, segment.to), per_axis_max(segment.from, segment.to)};
}

Bounds extent_of(const Plane& /*plane*/) { return {{-never, -never, -never}, {never, never, never}}; }

Bounds extent_of(const Cylinder& cylinder) {
  const Vec3 line = cylinder.to - cylinder.from;
  Vec3 corner{};
  for (int axis = 0; axis < 3; ++axis)
    corner[axis] = cylinder.radius * std::sqrt(std::max(1 - line[axis] * line[axis] / squared_norm(line), 0.0));
  return {per_axis_min(cylinder.from, cylinder.to) - corner, per_axis_max(cylinder.from, cylinder.to) + corner};
}

Bounds extent_of(const Mesh& mesh) {
  Bounds bounds{{never, never, never}, {-never, -never, -never}};
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    for (const Vec3& corner : triangle) bounds = {per_axis_min(bounds.low, corner), per_axis_max(bounds.high, corner)};
  }
  return bounds;
}

}  // namespace

bool is_container(const Obstacle& obstacle) {
  if (const auto* ball = std::get_if<FixedBall>(&obstacle)) return ball->inside;
  if (const auto* cylinder = std::get_if<Cylinder>(&obstacle)) return cylinder->inside;
  const auto* mesh = std::get_if<Mesh>(&obstacle);
  return mesh != nullptr && mesh->side == Mesh::Side::inside;
}

Bounds bounds_of(const Obstacle& obstacle) {
  return std::visit([](const auto& shape) { return extent_of(shape); }, obstacle);
}

Bounds bounds_within(const Obstacle& container, const BoxGeometry& box) {
  Bounds bounds = bounds_of(container);
  const auto* cylinder = std::get_if<Cylinder>(&container);
  const std::optional<int> axis = cylinder != nullptr ? axis_along(cylinder->to - cylinder->from) : std::nullopt;
  if (!axis) return bounds;
  const auto [lower, upper] =
      std::minmax(cylinder->from, cylinder->to, [&](const Vec3& a, const Vec3& b) { return a[*axis] < b[*axis]; });
  if (!has_lid(*cylinder, lower, box)) bounds.low[*axis] = -never;
  if (!has_lid(*cylinder, upper, box)) bounds.high[*axis] = never;
  return bounds;
}

Bounds bounds_of(const Mesh& mesh) { return extent_of(mesh); }

Vec3 longest_edge(const Mesh::Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  return std::ranges::max({b - a, c - a, c - b}, {}, [](const Vec3& side) { return squared_norm(side); });
}

bool covers_area(const Mesh::Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  return std::sqrt(squared_norm(cross(b - a, c - a))) > 1e-10 * squared_norm(longest_edge(triangle));
}

std::size_t triangle_count(std::span<const Obstacle> obstacles) {
  std::size_t count = 0;
  for (const Obstacle& obstacle : obstacles) {
    if (const auto* mesh = std::get_if<Mesh>(&obstacle)) count += mesh->triangles.size();
  }
  return count;
}

std::optional<int> axis_along(const Vec3& vector) {
  for (int axis = 0; axis < 3; ++axis) {
    if (vector[(axis + 1) % 3] == 0 && vector[(axis + 2) % 3] == 0) return axis;
  }
  return std::nullopt;
}

bool spans_period(const Cylinder& cylinder, const BoxGeometry& box) {
  const Vec3 line = cylinder.to - cylinder.from;
  const std::optional<int> axis = axis_along(line);
  return axis && box.period[*axis] > 0 && std::abs(line[*axis]) >= box.period[*axis] * (1 - typing_error);
}

bool has_lid(const Cylinder& cylinder, const Vec3& end, const BoxGeometry& box) {
  const std::optional<int> axis = axis_along(cylinder.to - cylinder.from);
  if (!axis || !box.walled[*axis]) return !spans_period(cylinder, box);
  const double share = end[*axis] / box.size[*axis];
  const bool is_lower = end[*axis] == std::min(cylinder.from[*axis], cylinder.to[*axis]);
  return is_lower ? share > typing_error : share < 1 - typing_error;
}

}  // namespace carom
