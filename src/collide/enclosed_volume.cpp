#include "collide/enclosed_volume.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <variant>
#include <vector>

#include "collide/flight_pieces.hpp"
#include "collide/shapes.hpp"

namespace carom {
namespace {

using Polygon = std::vector<Vec3>;

/// Cuts off the part of a convex polygon where `sign` times the coordinate along `axis` exceeds that of `limit`.
void cut_polygon(Polygon& polygon, int axis, double sign, double limit) {
  const auto excess = [&](const Vec3& point) { return sign * (point[axis] - limit); };
  if (std::ranges::none_of(polygon, [&](const Vec3& point) { return excess(point) > 0; })) return;
  Polygon kept;
  for (std::size_t at = 0; at < polygon.size(); ++at) {
    const Vec3& from = polygon[at];
    const Vec3& to = polygon[(at + 1) % polygon.size()];
    if (excess(from) <= 0) kept.push_back(from);
    if ((excess(from) <= 0) != (excess(to) <= 0))
      kept.push_back(from + (to - from) * (excess(from) / (excess(from) - excess(to))));
  }
  polygon = std::move(kept);
}

/// The signed volume between a polygon and the plane at the height `floor`, as far as the polygon lies above that.
double volume_over(Polygon& polygon, double floor) {
  cut_polygon(polygon, 2, -1, floor);
  double volume = 0;
  for (std::size_t at = 2; at < polygon.size(); ++at) {
    const double height = (polygon[0][2] - floor) + (polygon[at - 1][2] - floor) + (polygon[at][2] - floor);
    volume += cross(polygon[at - 1] - polygon[0], polygon[at] - polygon[0])[2] * height / 6;
  }
  return volume;
}

/// By Gauss's theorem, this is a sum over the columns that stand under the triangles.
double mesh_volume_within(const Mesh& mesh, const Bounds& cuboid) {
  double volume = 0;
  Polygon polygon;
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    polygon.assign(triangle.begin(), triangle.end());
    for (int axis = 0; axis < 2; ++axis) {
      cut_polygon(polygon, axis, -1, cuboid.low[axis]);
      cut_polygon(polygon, axis, 1, cuboid.high[axis]);
    }
    volume += volume_over(polygon, cuboid.low[2]);
    volume -= volume_over(polygon, cuboid.high[2]);
  }
  return std::abs(volume);
}

bool is_whole_period(const Bounds& cuboid, int axis, const BoxGeometry& geometry) {
  return geometry.period[axis] > 0 && cuboid.size()[axis] >= geometry.period[axis];
}

/// Whether the cuboid holds the `body` exactly once along an axis.
bool holds_along(int axis, const Bounds& body, const Bounds& cuboid, const BoxGeometry& geometry) {
  const double slack = 1e-12 * cuboid.size()[axis];
  if (is_whole_period(cuboid, axis, geometry)) return body.size()[axis] <= geometry.period[axis] + slack;
  return body.low[axis] >= cuboid.low[axis] - slack && body.high[axis] <= cuboid.high[axis] + slack;
}

/// The length within the cuboid of a cylinder that lies along the `axis`.
std::optional<double> length_within(const Cylinder& cylinder, int axis, const Bounds& cuboid,
                                    const BoxGeometry& geometry) {
  if (spans_period(cylinder, geometry)) return cuboid.size()[axis];
  const Bounds body = cylinder.inside ? bounds_within(cylinder, geometry) : bounds_of(cylinder);
  if (holds_along(axis, body, cuboid, geometry)) return body.size()[axis];
  if (!geometry.walled[axis]) return std::nullopt;
  return std::max(std::min(body.high[axis], cuboid.high[axis]) - std::max(body.low[axis], cuboid.low[axis]), 0.0);
}

}  // namespace

std::optional<double> enclosed_volume(const Obstacle& obstacle, const Bounds& cuboid, const BoxGeometry& geometry) {
  const Bounds body = bounds_of(obstacle);
  const auto holds_all_but = [&](std::optional<int> exception) {
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
      if (axis != exception && !holds_along(axis, body, cuboid, geometry)) return false;
    }
    return true;
  };
  if (const auto* ball = std::get_if<FixedBall>(&obstacle)) {
    const double area = std::numbers::pi * ball->radius * ball->radius;
    if (!holds_all_but(std::nullopt)) return std::nullopt;
    return geometry.dimensions == 2 ? area : area * 4 * ball->radius / 3;
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&obstacle)) {
    const Vec3 line = cylinder->to - cylinder->from;
    const std::optional<int> axis = axis_along(line);
    const auto length = axis ? length_within(*cylinder, *axis, cuboid, geometry) : std::sqrt(squared_norm(line));
    if (!length || !holds_all_but(axis)) return std::nullopt;
    return std::numbers::pi * cylinder->radius * cylinder->radius * *length;
  }
  for (int axis = 0; axis < 3; ++axis) {
    // The images of a longer mesh may overlap.
    if (geometry.period[axis] > 0 && body.size()[axis] > geometry.period[axis] * (1 + 1e-6)) return std::nullopt;
  }
  double volume = 0;
  for_images_in(cuboid, body, geometry, [&](const Vec3& shift) {
    const Vec3 offset = per_axis_product(shift, geometry.period);
    volume += mesh_volume_within(std::get<Mesh>(obstacle), {cuboid.low - offset, cuboid.high - offset});
  });
  return volume;
}

}  // namespace carom
