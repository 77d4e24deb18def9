#include "particles/validation/overlap_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "particles/state/geometry.hpp"

namespace carom {

OverlapGrid::OverlapGrid(BoxGeometry geometry, std::size_t expected, double largest_radius)
    : geometry_(std::move(geometry)), largest_radius_(largest_radius) {
  balls_.reserve(expected);
}

std::size_t OverlapGrid::bucket_of(const Level& level, Cell cell) const {
  for (int axis = 0; axis < 3; ++axis) cell[axis] = floor_mod(cell[axis], level.counts[axis]);
  const auto row = static_cast<std::uint64_t>(cell[1]) + (static_cast<std::uint64_t>(cell[2]) << 21U) +
                   (static_cast<std::uint64_t>(&level - levels_.data()) << 14U);
  return (static_cast<std::uint64_t>(cell[0]) + ((row * 0x9e3779b97f4a7c15U) >> 32U)) & (heads_.size() - 1);
}

std::int64_t OverlapGrid::column_of(const Level& level, double x, std::int64_t row) const {
  const std::int64_t periods = (row - floor_mod(row, level.counts[1])) / level.counts[1];
  return floor_to_integer((x - static_cast<double>(periods) * geometry_.tilt) * level.cells_per_length[0]);
}

void OverlapGrid::add(const Vec3& position, double radius, std::int32_t species, std::uint32_t id) {
  balls_.push_back({position, radius, species, id, none});
  if (balls_.size() <= few) return;
  for (std::size_t at = balls_.size() == few + 1 ? 0 : balls_.size() - 1; at < balls_.size(); ++at)
    file(static_cast<std::uint32_t>(at));
}

void OverlapGrid::file(std::uint32_t at) {
  const Vec3& position = balls_[at].position;
  const double radius = balls_[at].radius;
  const int halvings = std::ilogb(largest_radius_ / radius);
  if (static_cast<std::size_t>(halvings) >= levels_.size()) levels_.resize(static_cast<std::size_t>(halvings) + 1);
  Level& level = levels_[halvings];
  if (level.balls.empty()) {
    // Cells are two diameters wide, so that a search looks at no more than two along each axis.
    const double width = 4 * geometry_.contacts.largest_factor() * std::ldexp(largest_radius_, -halvings);
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
      const double count = std::max(std::floor(geometry_.size[axis] / width), 1.0);
      level.counts[axis] = static_cast<std::int64_t>(count);
      level.cells_per_length[axis] = count / geometry_.size[axis];
    }
  }
  level.largest_radius = std::max(level.largest_radius, radius);

  Cell cell{};
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] = static_cast<std::int64_t>(std::floor(position[axis] * level.cells_per_length[axis]));
  }
  if (geometry_.tilt != 0) cell[0] = column_of(level, position[0], cell[1]);
  if (heads_.empty()) heads_.assign(std::bit_ceil(2 * balls_.capacity() + 1), none);
  balls_[at].next = std::exchange(heads_[bucket_of(level, cell)], at);
  level.balls.push_back(at);
}

inline bool OverlapGrid::overlaps(const Ball& ball, const Ball& probe) const {
  const double contact =
      (probe.radius + ball.radius) * geometry_.contacts.factor(probe.species, ball.species) * (1 - overlap_tolerance);
  return squared_norm(nearest_image(probe.position - ball.position, geometry_)) < contact * contact;
}

template <class Predicate>
std::optional<std::uint32_t> OverlapGrid::search_level(const Level& level, const Ball& probe,
                                                       const Predicate& is_wanted) const {
  if (level.balls.empty()) return std::nullopt;
  const Vec3& position = probe.position;
  const double reach = (probe.radius + level.largest_radius) * geometry_.contacts.largest_factor();
  Cell low{};
  Cell high{};
  double cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = static_cast<std::int64_t>(std::floor((position[axis] - reach) * level.cells_per_length[axis]));
    high[axis] = static_cast<std::int64_t>(std::floor((position[axis] + reach) * level.cells_per_length[axis]));
    high[axis] = std::min(high[axis], low[axis] + level.counts[axis] - 1);
    cells *= static_cast<double>(high[axis] - low[axis] + 1);
  }

  // In a tilted box that is only a cell or two high, one row may have to be searched in two places.
  if (cells > static_cast<double>(level.balls.size()) ||
      (geometry_.tilt != 0 && level.counts[1] <= high[1] - low[1] + 1)) {
    const auto found = std::ranges::find_if(level.balls, [&](std::uint32_t at) { return is_wanted(balls_[at]); });
    return found == level.balls.end() ? std::nullopt : std::optional(balls_[*found].id);
  }
  for (std::int64_t z = low[2]; z <= high[2]; ++z) {
    for (std::int64_t y = low[1]; y <= high[1]; ++y) {
      if (geometry_.tilt != 0) {
        low[0] = column_of(level, position[0] - reach, y);
        high[0] = column_of(level, position[0] + reach, y);
      }
      for (std::int64_t x = low[0]; x <= high[0]; ++x) {
        for (std::uint32_t at = heads_[bucket_of(level, {x, y, z})]; at != none; at = balls_[at].next) {
          if (is_wanted(balls_[at])) return balls_[at].id;
        }
      }
    }
  }
  return std::nullopt;
}

std::optional<std::uint32_t> OverlapGrid::find_overlap(const Vec3& position, double radius, std::int32_t species,
                                                       std::span<const std::uint32_t> bonded) const {
  const Ball probe{position, radius, species, none, none};
  const auto is_wanted = [&](const Ball& ball) {
    return overlaps(ball, probe) && std::ranges::count(bonded, ball.id) == 0;
  };
  for (const Ball& ball : unfiled()) {
    if (is_wanted(ball)) return ball.id;
  }
  for (const Level& level : levels_) {
    if (const auto id = search_level(level, probe, is_wanted)) return id;
  }
  return std::nullopt;
}

void OverlapGrid::for_overlaps(const Vec3& position, double radius, std::int32_t species,
                               const std::function<void(std::uint32_t)>& visit) const {
  const Ball probe{position, radius, species, none, none};
  for (const Ball& ball : unfiled()) {
    if (overlaps(ball, probe)) visit(ball.id);
  }
  for (const Level& level : levels_) {
    search_level(level, probe, [&](const Ball& ball) {
      if (overlaps(ball, probe)) visit(ball.id);
      return false;
    });
  }
}

}  // namespace carom
