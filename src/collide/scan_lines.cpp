#include "collide/scan_lines.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <variant>
#include <vector>

#include "collide/convex_bodies.hpp"
#include "collide/enclosed_volume.hpp"
#include "collide/flight_pieces.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/shapes.hpp"

namespace carom {
namespace {

/// A stretch of a line, in distances from the line's start. It is empty unless the first is less than the second.
using Chord = std::pair<double, double>;

constexpr Chord whole_line{-never, never};
constexpr Vec3 scan_direction{1, 0, 0};

Chord common_part(const Chord& a, const Chord& b) { return {std::max(a.first, b.first), std::min(a.second, b.second)}; }

/// Where `height` + `slope` t is positive.
Chord chord_above(double height, double slope) {
  if (slope == 0) return height > 0 ? whole_line : Chord{};
  return slope > 0 ? Chord{-height / slope, never} : Chord{-never, -height / slope};
}

/// Where `offset` + `direction` t is shorter than `radius`.
Chord chord_within(double radius, const Vec3& offset, const Vec3& direction) {
  const double square = squared_norm(direction);
  if (square == 0) return squared_norm(offset) < radius * radius ? whole_line : Chord{};
  const double half = std::sqrt(std::max(radius * radius * square - squared_norm(cross(offset, direction)), 0.0));
  return {(-dot(offset, direction) - half) / square, (-dot(offset, direction) + half) / square};
}

/// The stretch inside a cylinder. A container has only the ends that are lids.
Chord chord_of(const Cylinder& cylinder, const Vec3& start, const BoxGeometry& geometry) {
  const Vec3 axis = unit_vector(cylinder.to - cylinder.from);
  Chord chord =
      chord_within(cylinder.radius, across_axis(start - cylinder.from, axis), across_axis(scan_direction, axis));
  if (!cylinder.inside || has_lid(cylinder, cylinder.from, geometry))
    chord = common_part(chord, chord_above(dot(start - cylinder.from, axis), axis[0]));
  if (!cylinder.inside || has_lid(cylinder, cylinder.to, geometry))
    chord = common_part(chord, chord_above(dot(cylinder.to - start, axis), -axis[0]));
  return chord;
}

/// Appends the stretches of the line that no chord covers.
void add_gaps(std::vector<Chord>& chords, std::vector<Chord>& gaps) {
  std::ranges::sort(chords);
  double reached = -never;
  for (const auto& [from, to] : chords) {
    if (!(from < to)) continue;
    if (from > reached) gaps.emplace_back(reached, from);
    reached = std::max(reached, to);
  }
  gaps.emplace_back(reached, never);
}

class LineScan {
 public:
  LineScan(std::span<const std::uint32_t> obstacles, const Bounds& cuboid, const BoxGeometry& geometry)
      : geometry_(geometry), field_(*geometry.obstacles), cuboid_(cuboid) {
    for (const std::uint32_t index : obstacles) {
      const Obstacle& obstacle = field_.obstacles()[index];
      const bool keeps_in = is_container(obstacle) || std::holds_alternative<Plane>(obstacle);
      std::vector<Image>& images = keeps_in ? containers_.emplace_back() : solids_;
      // Along an axis on which it has no end, one image covers everything.
      const Bounds whole = keeps_in ? bounds_within(obstacle, geometry) : bounds_of(obstacle);
      Bounds body = whole;
      Bounds place = cuboid;
      for (int axis = 0; axis < 3; ++axis) {
        if (whole.size()[axis] == never) body.low[axis] = body.high[axis] = place.high[axis] = place.low[axis];
      }
      for_images_in(place, body, geometry, [&](const Vec3& shift) {
        const Vec3 offset = per_axis_product(shift, geometry.period);
        images.push_back({index, offset, {whole.low + offset, whole.high + offset}});
      });
    }
    std::ranges::stable_sort(solids_, {}, [](const Image& image) { return image.bounds.low[1]; });
  }

  /// The lines are spent where they tell something: within all containers, or else among the solids.
  double open_volume() {
    Bounds part = cuboid_;
    for (const std::vector<Image>& images : containers_) narrow_to(images, part);
    if (containers_.empty()) narrow_to(solids_, part);
    const double scanned = volume_within(part, geometry_.dimensions);
    const double elsewhere = containers_.empty() ? volume_within(cuboid_, geometry_.dimensions) - scanned : 0;
    if (!(scanned > 0)) return elsewhere;

    // In space, the lines form a Fibonacci lattice. They keep off round coordinates, where a mesh may have edges.
    const int lines = geometry_.dimensions == 2 ? 10946 : 121393;
    double length = 0;
    for (int line = 0; line < lines; ++line) {
      const double turns = (line + 0.5) * std::numbers::phi;
      const Vec3 shares{0, (line + 0.5000371) / lines, geometry_.dimensions == 2 ? 0 : turns - std::floor(turns)};
      length += open_length(part.low + per_axis_product(shares, part.size()), part.size()[0]);
    }
    return elsewhere + scanned * length / (lines * part.size()[0]);
  }

 private:
  /// One periodic image of an obstacle.
  struct Image {
    std::uint32_t obstacle;
    Vec3 offset;
    Bounds bounds;
  };

  static void narrow_to(const std::vector<Image>& images, Bounds& part) {
    Bounds all{part.high, part.low};
    for (const Image& image : images)
      all = {per_axis_min(all.low, image.bounds.low), per_axis_max(all.high, image.bounds.high)};
    part.low = per_axis_max(part.low, all.low);
    part.high = per_axis_max(part.low, per_axis_min(part.high, all.high));
  }

  /// Appends the stretches of the line from `point` that lie inside an image, or in front of a plane.
  void add_chords(const Image& image, const Vec3& point, std::vector<Chord>& chords) {
    const auto& [low, high] = image.bounds;
    if (point[2] < low[2] || point[2] > high[2] || point[1] < low[1] || point[1] > high[1]) return;
    const Vec3 start = point - image.offset;
    const Obstacle& obstacle = field_.obstacles()[image.obstacle];
    if (const auto* ball = std::get_if<FixedBall>(&obstacle)) {
      chords.push_back(chord_within(ball->radius, start - ball->center, scan_direction));
    } else if (const auto* plane = std::get_if<Plane>(&obstacle)) {
      chords.push_back(chord_above(dot(start - plane->point, plane->normal), plane->normal[0]));
    } else if (const auto* cylinder = std::get_if<Cylinder>(&obstacle)) {
      chords.push_back(chord_of(*cylinder, start, geometry_));
    } else {
      // The ray begins outside the mesh, so its crossings lead in and out by turns.
      const double lead = point[0] - low[0] + (high[0] - low[0]);
      crossings_.clear();
      field_.for_crossings(start - scan_direction * lead, scan_direction, [&](std::uint32_t mesh, double distance) {
        if (mesh == image.obstacle) crossings_.push_back(distance - lead);
      });
      std::ranges::sort(crossings_);
      for (std::size_t at = 1; at < crossings_.size(); at += 2) chords.emplace_back(crossings_[at - 1], crossings_[at]);
    }
  }

  /// The lines must come in the order of rising y.
  double open_length(const Vec3& start, double length) {
    for (; next_solid_ < solids_.size() && solids_[next_solid_].bounds.low[1] <= start[1]; ++next_solid_)
      reached_.push_back(solids_[next_solid_]);
    std::erase_if(reached_, [&](const Image& image) { return image.bounds.high[1] < start[1]; });
    closed_.assign({{-never, 0}, {length, never}});
    for (const Image& image : reached_) add_chords(image, start, closed_);
    for (const std::vector<Image>& images : containers_) {
      open_.clear();
      for (const Image& image : images) add_chords(image, start, open_);
      add_gaps(open_, closed_);
    }
    open_.clear();
    add_gaps(closed_, open_);
    double sum = 0;
    for (const auto& [from, to] : open_) sum += from < to ? to - from : 0;
    return sum;
  }

  const BoxGeometry& geometry_;
  const ObstacleField& field_;
  Bounds cuboid_;
  /// The images of each container or plane, and those of all solids in the order of their lowest y.
  std::vector<std::vector<Image>> containers_;
  std::vector<Image> solids_;
  std::size_t next_solid_ = 0;
  /// The solids that the present line's y passes through.
  std::vector<Image> reached_;
  /// These are kept only for their memory.
  std::vector<Chord> closed_;
  std::vector<Chord> open_;
  std::vector<double> crossings_;
};

}  // namespace

double scanned_open_volume(std::span<const std::uint32_t> obstacles, const Bounds& cuboid,
                           const BoxGeometry& geometry) {
  return LineScan(obstacles, cuboid, geometry).open_volume();
}

}  // namespace carom
