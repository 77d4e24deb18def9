#include "particles/protocol/still_grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "collide/folded_cells.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

std::size_t StillGrid::level_of(double radius) const {
  const double ratio = radius / smallest_radius_;
  return ratio < 2 ? 0 : static_cast<std::size_t>(std::ilogb(ratio));
}

StillGrid::StillGrid(const State& state, double factor, double margin)
    : state_(state),
      // The addend exceeds the rounding of any position.
      margin_(margin + 1e-14 * longest_side(state.epoch.size, state.epoch.dimensions)),
      factor_(factor),
      smallest_radius_(std::ranges::min(state.flights, {}, &Flight::radius).radius),
      next_(state.size()) {
  for (const Flight& flight : state.flights) {
    const std::size_t index = level_of(flight.radius);
    if (index >= levels_.size()) levels_.resize(index + 1);
    Level& level = levels_[index];
    ++level.population;
    level.largest_radius = std::max(level.largest_radius, flight.radius);
  }
  images_ = images_within(2 * levels_.back().largest_radius * factor_ + margin_, state.epoch);
  std::size_t cells = 0;
  for (Level& level : levels_) {
    if (level.population == 0) continue;
    const double width = 2 * level.largest_radius * factor_ + margin_;
    const auto [counts, folds] = FoldedCells(state.epoch, width, 8 * static_cast<double>(level.population) + 64);
    for (int axis = 0; axis < state.epoch.dimensions; ++axis) {
      level.counts[axis] = static_cast<std::int64_t>(counts[axis]);
      level.cells_per_length[axis] = counts[axis] * folds[axis] / state.epoch.size[axis];
    }
    level.first_cell = cells;
    cells += static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
  }
  heads_.assign(cells, none);
  for (Index place = 0; place < state.size(); ++place)
    next_[place] = std::exchange(head_of(place, state.flights[place].radius), place);
}

Index& StillGrid::head_of(Index place, double radius) {
  const Level& level = levels_[level_of(radius)];
  Cell cell{};
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = floor_to_integer(state_.flights[place].position[axis] * level.cells_per_length[axis]);
  return heads_[level.index_of(cell)];
}

void StillGrid::refile(Index place, double old_radius) {
  const double radius = state_.flights[place].radius;
  if (level_of(radius) == level_of(old_radius)) return;
  Index* link = &head_of(place, old_radius);
  while (*link != place) link = &next_[*link];
  *link = next_[place];
  next_[place] = std::exchange(head_of(place, radius), place);
}

}  // namespace carom
