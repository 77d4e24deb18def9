#include "collide/open_volume.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include "collide/enclosed_volume.hpp"
#include "collide/mesh_seams.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/scan_lines.hpp"
#include "collide/shapes.hpp"

namespace carom {
namespace {

/// Shapes that overlap by this share of their size only touch.
constexpr double grazing = 1e-12;

bool takes_volume(const Obstacle& obstacle) {
  if (const auto* ball = std::get_if<FixedBall>(&obstacle)) return ball->radius > 0;
  if (const auto* cylinder = std::get_if<Cylinder>(&obstacle)) return cylinder->radius > 0;
  if (const auto* mesh = std::get_if<Mesh>(&obstacle)) return mesh->side != Mesh::Side::both;
  return std::holds_alternative<Plane>(obstacle);
}

/// The distance between the axes of two cylinders, if both lie along the same axis of the box.
std::optional<double> distance_of_axes(const Obstacle& first, const Obstacle& second, const BoxGeometry& geometry) {
  const auto* a = std::get_if<Cylinder>(&first);
  const auto* b = std::get_if<Cylinder>(&second);
  if (a == nullptr || b == nullptr) return std::nullopt;
  const std::optional<int> axis = axis_along(a->to - a->from);
  if (!axis || axis != axis_along(b->to - b->from)) return std::nullopt;
  Vec3 offset = nearest_image(a->from - b->from, geometry);
  offset[*axis] = 0;
  return std::sqrt(squared_norm(offset));
}

/// Works out one open volume. Planes that are parallel to a wall narrow the cuboid. A solid that touches no other
/// obstacle takes its own volume away. What is left is exact if it is at most one container, and is scanned otherwise.
class OpenVolume {
 public:
  OpenVolume(const BoxGeometry& geometry, const Bounds& bounds, std::int32_t species)
      : geometry_(geometry), field_(*geometry.obstacles), species_(species), cuboid_(bounds) {
    geometry_.size = field_.box_size();
  }

  double of(const std::vector<std::uint32_t>& counted) {
    for (const std::uint32_t index : counted) {
      if (!narrow_by(field_.obstacles()[index])) bodies_.push_back({index, bounds_of(field_.obstacles()[index])});
    }
    if (!(volume_within(cuboid_, geometry_.dimensions) > 0)) return 0;
    double taken = 0;
    std::vector<std::uint32_t> rest;
    for (const Body& body : bodies_) {
      const auto volume = stands_alone(body) ? exact_volume(body.index) : std::nullopt;
      taken += volume.value_or(0);
      if (!volume) rest.push_back(body.index);
    }
    if (rest.empty()) return volume_within(cuboid_, geometry_.dimensions) - taken;
    const bool is_one_container = rest.size() == 1 && is_container(field_.obstacles()[rest.front()]);
    if (const auto volume = is_one_container ? exact_volume(rest.front()) : std::nullopt) return *volume - taken;
    return scanned_open_volume(rest, cuboid_, geometry_) - taken;
  }

 private:
  struct Body {
    std::uint32_t index;
    Bounds bounds;
  };

  bool narrow_by(const Obstacle& obstacle) {
    const auto* plane = std::get_if<Plane>(&obstacle);
    const std::optional<int> axis = plane != nullptr ? axis_along(plane->normal) : std::nullopt;
    if (!axis) return false;
    (plane->normal[*axis] > 0 ? cuboid_.low : cuboid_.high)[*axis] =
        std::clamp(plane->point[*axis], cuboid_.low[*axis], cuboid_.high[*axis]);
    return true;
  }

  [[nodiscard]] std::optional<double> exact_volume(std::uint32_t index) const {
    const Obstacle& obstacle = field_.obstacles()[index];
    if (const auto* mesh = std::get_if<Mesh>(&obstacle)) {
      const auto [entry, is_new] = field_.open_volume_memo.is_one_shell.try_emplace(index);
      if (is_new) entry->second = seams_of(*mesh).is_one_shell;
      if (!entry->second) return std::nullopt;
    }
    return enclosed_volume(obstacle, cuboid_, geometry_);
  }

  /// Whether it is a solid that surely lies wholly in the space that all other obstacles leave open.
  [[nodiscard]] bool stands_alone(const Body& body) const {
    const Obstacle& obstacle = field_.obstacles()[body.index];
    if (is_container(obstacle) || std::holds_alternative<Plane>(obstacle)) return false;
    if (const auto* ball = std::get_if<FixedBall>(&obstacle)) {
      bool touches = false;
      field_.for_within(
          ball->center, ball->radius * (1 - grazing), species_, geometry_,
          [&](const Surface& surface, const Vec3& /*offset*/) {
            touches = touches || (surface.obstacle != body.index && takes_volume(field_.obstacles()[surface.obstacle]));
          });
      return !touches && !field_.mesh_barring(ball->center, species_, geometry_);
    }
    return std::ranges::all_of(bodies_, [&](const Body& other) { return &other == &body || is_clear(body, other); });
  }

  /// Whether a cylinder or a mesh surely lies on the open side of an `other` obstacle.
  [[nodiscard]] bool is_clear(const Body& body, const Body& other) const {
    const Obstacle& own = field_.obstacles()[body.index];
    const Obstacle& shape = field_.obstacles()[other.index];
    if (std::holds_alternative<Plane>(shape)) return false;
    if (is_container(shape)) return lies_in(body, other);
    const Vec3 middles = (body.bounds.low + body.bounds.high - other.bounds.low - other.bounds.high) * 0.5;
    const Vec3 offset = nearest_image(middles, geometry_);
    const Vec3 reach = (body.bounds.size() + other.bounds.size()) * (0.5 - grazing);
    if (std::abs(offset[0]) >= reach[0] || std::abs(offset[1]) >= reach[1] || std::abs(offset[2]) >= reach[2])
      return true;
    const std::optional<double> apart = distance_of_axes(own, shape, geometry_);
    return apart && *apart >= (std::get<Cylinder>(own).radius + std::get<Cylinder>(shape).radius) * (1 - grazing);
  }

  [[nodiscard]] bool lies_in(const Body& body, const Body& container) const {
    const Obstacle& own = field_.obstacles()[body.index];
    const Obstacle& shape = field_.obstacles()[container.index];
    const Bounds room = bounds_within(shape, geometry_);
    if (per_axis_min(room.low, body.bounds.low) != room.low || per_axis_max(room.high, body.bounds.high) != room.high)
      return false;
    if (const std::optional<double> apart = distance_of_axes(own, shape, geometry_))
      return *apart + std::get<Cylinder>(own).radius <= std::get<Cylinder>(shape).radius;
    if (std::holds_alternative<Mesh>(shape)) return false;
    // The other containers are convex, so they hold whatever has the corners of its bounds in them.
    std::vector<Surface> sides;
    add_surfaces(shape, container.index, geometry_, sides);
    for (unsigned corner = 0; corner < 8; ++corner) {
      Vec3 point{};
      for (unsigned axis = 0; axis < 3; ++axis)
        point[axis] = ((corner >> axis & 1U) != 0 ? body.bounds.high : body.bounds.low)[axis];
      if (std::ranges::any_of(sides, [&](const Surface& side) { return side.distance(point - side.origin) < 0; }))
        return false;
    }
    return true;
  }

  BoxGeometry geometry_;
  const ObstacleField& field_;
  std::int32_t species_;
  Bounds cuboid_;
  std::vector<Body> bodies_;
};

}  // namespace

double open_share(const BoxGeometry& geometry, const Bounds& bounds, std::int32_t species) {
  if (!geometry.obstacles) return 1;
  const std::span<const Obstacle> obstacles = geometry.obstacles->obstacles();
  std::vector<std::uint32_t> counted;
  for (std::uint32_t index = 0; index < obstacles.size(); ++index) {
    if (takes_volume(obstacles[index]) && geometry.obstacle_acts_on(index, species)) counted.push_back(index);
  }
  const double whole = volume_within(bounds, geometry.dimensions);
  if (counted.empty() || !(whole > 0)) return 1;

  OpenVolumeMemo& memo = geometry.obstacles->open_volume_memo;
  const std::scoped_lock lock(memo.mutex);
  if (!memo.share || memo.bounds.low != bounds.low || memo.bounds.high != bounds.high || memo.counted != counted) {
    memo.share = std::clamp(OpenVolume(geometry, bounds, species).of(counted) / whole, 0.0, 1.0);
    memo.bounds = bounds;
    memo.counted = std::move(counted);
  }
  return *memo.share;
}

bool is_open(const Vec3& point, const BoxGeometry& geometry, std::int32_t species) {
  if (!geometry.obstacles) return true;
  bool is_covered = false;
  geometry.obstacles->for_within(point, 0, species, geometry,
                                 [&](const Surface& /*surface*/, const Vec3& /*offset*/) { is_covered = true; });
  return !is_covered && !geometry.obstacles->mesh_barring(point, species, geometry);
}

}  // namespace carom
