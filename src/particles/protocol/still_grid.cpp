#include "particles/protocol/still_grid.hpp"

#include <cmath>
#include <utility>

#include "collide/folded_cells.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

std::size_t StillGrid::level_of(double radius) const {
  const double ratio = radius / state_.scales.smallest_radius;
  return ratio < 2 ? 0 : static_cast<std::size_t>(std::ilogb(ratio));
}

StillGrid::StillGrid(const State& state, double margin)
    : state_(state),
      // The addend exceeds the rounding of any position.
      margin_(margin + 1e-14 * longest_side(state.epoch.size, state.epoch.dimensions)),
      largest_factor_(state.epoch.contacts.largest_factor()),
      images_(images_within(2 * state.scales.largest_radius * largest_factor_ + margin_, state.epoch)),
      levels_(level_of(state.scales.largest_radius) + 1),
      next_(state.size()) {
  for (const Flight& flight : state.flights) {
    Level& level = levels_[level_of(flight.radius)];
    ++level.population;
    level.largest_radius = std::max(level.largest_radius, flight.radius);
  }
  std::size_t cells = 0;
  for (Level& level : levels_) {
    if (level.population == 0) continue;
    const double width = 2 * level.largest_radius * largest_factor_ + margin_;
    const auto [counts, folds] = FoldedCells(state.epoch, width, 8 * static_cast<double>(level.population) + 64);
    for (int axis = 0; axis < state.epoch.dimensions; ++axis) {
      level.counts[axis] = static_cast<std::int64_t>(counts[axis]);
      level.cells_per_length[axis] = counts[axis] * folds[axis] / state.epoch.size[axis];
    }
    level.first_cell = cells;
    cells += static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
  }
  heads_.assign(cells, none);
  for (Index place = 0; place < state.size(); ++place) {
    const Flight& flight = state.flights[place];
    const Level& level = levels_[level_of(flight.radius)];
    Cell cell{};
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = floor_to_integer(flight.position[axis] * level.cells_per_length[axis]);
    next_[place] = std::exchange(heads_[level.index_of(cell)], place);
  }
}

}  // namespace carom
