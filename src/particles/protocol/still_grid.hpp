#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "particles/state/state.hpp"

namespace carom {

/// Finds the balls that touch one another, or nearly so, between two epochs. It is built anew for each use, and goes by
/// the places of the flights, since a large system has those sorted in space.
///
/// Balls of very different sizes go on separate levels, each with cells as wide as its largest ball. Distant cells
/// share their storage, so the memory does not depend on the size of the box.
class StillGrid {
 public:
  /// No search will reach further than `margin` beyond the sum of two radii times `factor`.
  StillGrid(const State& state, double factor, double margin);

  /// Calls `visit(other's place, separation)` for each periodic image of another ball that is so near to this one. The
  /// separation points from the other ball to this one.
  template <class Visit>
  void for_near(Index place, const Visit& visit) const {
    any_near(place, state_.flights[place].radius, [&](Index other, const Vec3& nearest) {
      for (const Vec3& offset : images_) visit(other, nearest - per_axis_product(offset, state_.epoch.period));
      return false;
    });
  }

  /// Whether `holds(other's place, separation)` for the nearest image of any ball that would be near if this one had
  /// that `radius`. It stops at the first.
  template <class Predicate>
  bool any_near(Index place, double radius, const Predicate& holds) const {
    const EpochParameters& epoch = state_.epoch;
    const Vec3& position = state_.flights[place].position;
    // In a tilted box, the images above and below are searched separately, since they are shifted along x.
    const int sides = epoch.tilt != 0 ? 1 : 0;
    for (const Level& level : levels_) {
      for (int across = -sides; across <= sides && level.population > 0; ++across) {
        const auto is_found = [&](Index other) {
          const Vec3 apart = position - state_.flights[other].position;
          if (other == place || (sides > 0 && nearest_whole(apart[1] * epoch.inverse_period[1]) != across))
            return false;
          const Vec3 nearest = nearest_image(apart, epoch);
          const double reach = (radius + state_.flights[other].radius) * factor_ + margin_;
          return squared_norm(nearest) <= reach * reach && holds(other, nearest);
        };
        const Vec3 image = position - Vec3{epoch.tilt, epoch.period[1], 0} * across;
        if (any_in_cells(level, image, (radius + level.largest_radius) * factor_ + margin_, is_found)) return true;
      }
    }
    return false;
  }

  /// Files a ball anew, whose radius has been changed to that of another.
  void refile(Index place, double old_radius);

 private:
  static constexpr Index none = UINT32_MAX;
  using Cell = std::array<std::int64_t, 3>;

  struct Level {
    std::size_t population = 0;
    double largest_radius = 0;
    Vec3 cells_per_length{};
    Cell counts{1, 1, 1};
    std::size_t first_cell = 0;

    [[nodiscard]] std::size_t index_of(const Cell& cell) const {
      const std::int64_t row = floor_mod(cell[2], counts[2]) * counts[1] + floor_mod(cell[1], counts[1]);
      return first_cell + static_cast<std::size_t>(row * counts[0] + floor_mod(cell[0], counts[0]));
    }
  };

  [[nodiscard]] std::size_t level_of(double radius) const;

  /// The link to the first ball in the cell that this ball has with that radius.
  [[nodiscard]] Index& head_of(Index place, double radius);

  /// Tries each ball once that is stored in a cell which may hold a centre within `reach` of the position.
  template <class Predicate>
  bool any_in_cells(const Level& level, const Vec3& position, double reach, const Predicate& is_found) const {
    Cell low{};
    Cell high{};
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_clipped = axis == 1 && state_.epoch.tilt != 0;
      const double from = std::max(position[axis] - reach, is_clipped ? 0 : -never);
      const double to = std::min(position[axis] + reach, is_clipped ? state_.epoch.period[1] : never);
      low[axis] = floor_to_integer(from * level.cells_per_length[axis]);
      high[axis] = std::min(floor_to_integer(to * level.cells_per_length[axis]), low[axis] + level.counts[axis] - 1);
    }
    for (Cell cell = low; cell[2] <= high[2]; ++cell[2]) {
      for (cell[1] = low[1]; cell[1] <= high[1]; ++cell[1]) {
        for (cell[0] = low[0]; cell[0] <= high[0]; ++cell[0]) {
          for (Index other = heads_[level.index_of(cell)]; other != none; other = next_[other]) {
            if (is_found(other)) return true;
          }
        }
      }
    }
    return false;
  }

  const State& state_;
  double margin_;
  double factor_;
  double smallest_radius_;
  std::vector<Vec3> images_;
  std::vector<Level> levels_;
  /// The balls of each cell form a linked list.
  std::vector<Index> heads_;
  std::vector<Index> next_;
};

}  // namespace carom
