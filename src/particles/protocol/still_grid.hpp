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
  /// No search will reach further than `margin` beyond contact.
  StillGrid(const State& state, double margin);

  /// Calls `visit(other's place, separation)` for each periodic image of another ball whose surface may be within the
  /// margin of this one's. The separation points from the other ball to this one.
  template <class Visit>
  void for_near(Index place, const Visit& visit) const {
    const Flight& own = state_.flights[place];
    for (const Level& level : levels_) {
      if (level.population == 0) continue;
      const double reach = (own.radius + level.largest_radius) * largest_factor_ + margin_;
      for_cells(level, own.position, reach, [&](std::size_t cell) {
        for (Index other = heads_[cell]; other != none; other = next_[other]) {
          if (other != place) visit_images(own, other, visit);
        }
      });
    }
  }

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

  /// Visits each stored cell once that may hold a centre within `reach` of the position.
  template <class Visit>
  static void for_cells(const Level& level, const Vec3& position, double reach, const Visit& visit) {
    Cell low{};
    Cell high{};
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = floor_to_integer((position[axis] - reach) * level.cells_per_length[axis]);
      high[axis] = std::min(floor_to_integer((position[axis] + reach) * level.cells_per_length[axis]),
                            low[axis] + level.counts[axis] - 1);
    }
    for (Cell cell = low; cell[2] <= high[2]; ++cell[2]) {
      for (cell[1] = low[1]; cell[1] <= high[1]; ++cell[1]) {
        for (cell[0] = low[0]; cell[0] <= high[0]; ++cell[0]) visit(level.index_of(cell));
      }
    }
  }

  template <class Visit>
  void visit_images(const Flight& own, Index other, const Visit& visit) const {
    const Flight& flight = state_.flights[other];
    const double reach = (own.radius + flight.radius) * largest_factor_ + margin_;
    const Vec3 nearest = nearest_image(own.position - flight.position, state_.epoch);
    if (squared_norm(nearest) > reach * reach) return;
    for (const Vec3& offset : images_) visit(other, nearest - per_axis_product(offset, state_.epoch.period));
  }

  const State& state_;
  double margin_;
  double largest_factor_;
  std::vector<Vec3> images_;
  std::vector<Level> levels_;
  /// The balls of each cell form a linked list.
  std::vector<Index> heads_;
  std::vector<Index> next_;
};

}  // namespace carom
