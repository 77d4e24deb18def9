// The searches of the ObstacleField among the triangles of meshes.
#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <vector>

#include "collide/flight_pieces.hpp"
#include "collide/obstacle_field.hpp"

namespace carom {
namespace {

/// The nearest point of one periodic image of a triangle.
struct NearPoint {
  double distance;
  std::uint32_t surface;
  /// The offset of the ball from the image, and the vector from the nearest point to the ball.
  Vec3 offset;
  Vec3 away;
};

/// Whether the triangle of a `nearer` point passes through this `point`. The mesh then comes nearer beside it.
bool is_passed_by(const NearPoint& point, const NearPoint& nearer, const Surface& triangle) {
  const double tolerance = 1e-6 * point.distance;
  const Vec3 offset = nearer.offset - point.away;
  for (int axis = 0; axis < 3; ++axis) {
    const double place = triangle.origin[axis] + offset[axis];
    if (place < triangle.low[axis] - tolerance || place > triangle.high[axis] + tolerance) return false;
  }
  return triangle.distance(offset) <= tolerance;
}

}  // namespace

void ObstacleField::hit_triangles(const Flight& flight, std::int32_t species, double from, double until,
                                  const EpochParameters& epoch, SurfaceHit& first) const {
  const auto search_image = [&](const Vec3& shift, double begin, double end) {
    double longest = longest_delay(flight, std::max(std::min(end, first.time), begin));
    const auto offer = [&](std::uint32_t index) {
      const Surface& triangle = surfaces_[index];
      if (!epoch.obstacle_acts_on(triangle.obstacle, species)) return;
      const SurfaceHit hit{triangle.contact_time(flight, shift, epoch, std::min(until, first.time)), index, shift};
      if (!(hit.time < never && hit < first)) return;
      first = hit;
      longest = std::min(longest, longest_delay(flight, std::max(hit.time, begin)));
    };
    const Passage passage(flight, flight.position - per_axis_product(shift, epoch.period), epoch);
    tree_.for_passed(passage, begin - flight.time, longest, std::cref(offer));
  };
  if (epoch.period == Vec3{}) {
    search_image({}, from, until);
    return;
  }
  const double shortest_period = 1 / std::ranges::max(epoch.inverse_period);
  follow_flight(
      flight, from, until, first.time, epoch, [&](const Vec3& /*place*/) { return shortest_period; },
      [&](const Bounds& swept, double begin, double end) {
        for_images_in(swept, tree_.bounds(), epoch, [&](const Vec3& shift) { search_image(shift, begin, end); });
      });
}

void ObstacleField::for_mesh_contacts(const Vec3& position, double distance, std::int32_t species,
                                      const BoxGeometry& geometry,
                                      const std::function<void(const Surface&, const Vec3&)>& visit) const {
  std::vector<NearPoint> points;
  const Vec3 corner{distance, distance, distance};
  for_images_in({position - corner, position + corner}, tree_.bounds(), geometry, [&](const Vec3& shift) {
    const auto gather = [&](std::uint32_t index) {
      const Surface& triangle = surfaces_[index];
      if (!geometry.obstacle_acts_on(triangle.obstacle, species)) return false;
      const Vec3 offset = triangle.offset_of(position, shift, geometry);
      if (const double own = triangle.distance(offset); own < distance)
        points.push_back({own, index, offset, triangle.outward(offset) * own});
      return false;
    };
    tree_.find_near(position - per_axis_product(shift, geometry.period), distance, std::cref(gather));
  });
  std::ranges::sort(points, {}, [](const NearPoint& own) { return std::tie(own.distance, own.surface, own.offset); });
  for (auto point = points.begin(); point != points.end(); ++point) {
    // A neighbour is usually only a little nearer, so the search runs backwards.
    const bool is_hidden = std::any_of(std::make_reverse_iterator(point), points.rend(), [&](const NearPoint& nearer) {
      return is_passed_by(*point, nearer, surfaces_[nearer.surface]);
    });
    if (!is_hidden) visit(surfaces_[point->surface], point->offset);
  }
}

void ObstacleField::for_crossings(const Vec3& point, const Vec3& direction,
                                  const std::function<void(std::uint32_t, double)>& visit) const {
  if (tree_.empty()) return;
  // This is the test of Moeller and Trumbore (1997).
  const auto test = [&](std::uint32_t index) {
    const Surface& triangle = surfaces_[index];
    const Vec3 offset = point - triangle.origin;
    const Vec3 sideways = cross(direction, triangle.across);
    const Vec3 upwards = cross(offset, triangle.along);
    const double determinant = dot(triangle.along, sideways);
    const double first = dot(offset, sideways) / determinant;
    const double second = dot(direction, upwards) / determinant;
    const double distance = dot(triangle.across, upwards) / determinant;
    if (first >= 0 && second >= 0 && first + second <= 1 && distance > 0) visit(triangle.obstacle, distance);
  };
  tree_.for_crossed(point, direction, std::cref(test));
}

std::optional<std::uint32_t> ObstacleField::mesh_barring(const Vec3& position, std::int32_t species,
                                                         const BoxGeometry& geometry) const {
  if (!has_closed_meshes_ || tree_.empty()) return std::nullopt;
  // A point is inside a closed mesh if a ray from it crosses the mesh an odd number of times. No designed shape has an
  // edge in line with this direction, as seen from a point with round coordinates.
  constexpr Vec3 direction{0.5377964913, 0.3194723581, 0.7802010967};
  std::vector<std::uint32_t> around;
  for_images_in({position, position}, tree_.bounds(), geometry, [&](const Vec3& shift) {
    std::vector<std::uint32_t> crossed;
    for_crossings(position - per_axis_product(shift, geometry.period), direction,
                  [&](std::uint32_t obstacle, double /*distance*/) {
                    if (std::erase(crossed, obstacle) == 0) crossed.push_back(obstacle);
                  });
    around.insert(around.end(), crossed.begin(), crossed.end());
  });
  std::ranges::sort(around);
  for (const std::uint32_t mesh : around) {
    if (std::get<Mesh>(obstacles_[mesh]).side == Mesh::Side::outside && geometry.obstacle_acts_on(mesh, species))
      return mesh;
  }
  for (const std::uint32_t mesh : mesh_containers_) {
    if (!std::ranges::binary_search(around, mesh) && geometry.obstacle_acts_on(mesh, species)) return mesh;
  }
  return std::nullopt;
}

}  // namespace carom
