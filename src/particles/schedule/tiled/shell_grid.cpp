#include "particles/schedule/tiled/shell_grid.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "collide/folded_cells.hpp"

namespace carom {

inline std::size_t ShellGrid::level_of(float radius) const {
  return radius <= first_level_radius_ ? 0 : 1 + static_cast<std::size_t>(std::ilogb(radius / first_level_radius_));
}

void ShellGrid::plan_levels(std::span<const Shell> shells, const EpochParameters& epoch, Workers& workers) {
  const auto add = [](std::vector<Level>& levels, std::size_t index, std::size_t population, float radius) {
    if (index >= levels.size()) levels.resize(index + 1);
    levels[index].population += population;
    levels[index].largest_radius = std::max(levels[index].largest_radius, radius);
  };
  levels_.clear();
  std::mutex mutex;
  workers.for_ranges(shells.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    std::vector<Level> own;
    for (std::size_t first = begin, last = begin; first < end; first = last) {
      while (last < end && shells[last].radius == shells[first].radius) ++last;
      add(own, level_of(shells[first].radius), last - first, shells[first].radius);
    }
    const std::scoped_lock lock(mutex);
    for (std::size_t index = 0; index < own.size(); ++index)
      add(levels_, index, own[index].population, own[index].largest_radius);
  });

  std::size_t cell_count = 0;
  for (Level& level : levels_) {
    level.first_cell = cell_count;
    if (level.population == 0) continue;
    const double width = 2.0 * (level.largest_radius + slack_);
    const double most_cells = std::min(2 * static_cast<double>(level.population) + 64, 2e9);
    const auto [counts, folds] = FoldedCells(epoch, width, most_cells);
    for (int axis = 0; axis < epoch.dimensions; ++axis) {
      level.cell_counts[axis] = static_cast<std::int64_t>(counts[axis]);
      level.cells_per_length[axis] = counts[axis] * folds[axis] / epoch.size[axis];
    }
    // A band's next layer must lie within the reach of a NeighbourList's offsets. Where the box is partly empty, a cell
    // in the rest of it holds about three shells.
    const double in_cell = std::max(static_cast<double>(level.population) / (counts[0] * counts[1] * counts[2]), 3.1);
    const auto most_rows = static_cast<std::uint64_t>(31000 / (in_cell * counts[0]));
    level.band_rows = static_cast<std::int64_t>(std::bit_floor(most_rows | 1U));
    cell_count += static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
  }
  cell_starts_.resize(cell_count + 1);
}

std::int64_t ShellGrid::tilted_row(const Level& level, double y) const {
  return floor_to_integer(std::clamp(y, 0.0, period_[1] * (1 - 0x1p-22)) * level.cells_per_length[1]);
}

inline std::size_t ShellGrid::cell_of(const Shell& shell) const {
  const Level& level = levels_[level_of(shell.radius)];
  std::array<std::int64_t, 3> cell{};
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] =
        floor_mod(floor_to_integer(shell.centre[axis] * level.cells_per_length[axis]), level.cell_counts[axis]);
  }
  if (tilt_ != 0) [[unlikely]]
    cell[1] = tilted_row(level, shell.centre[1]) % level.cell_counts[1];
  return level.row_start(cell[1], cell[2]) + static_cast<std::size_t>(cell[0]);
}

void ShellGrid::build(std::span<const Shell> shells, float typical_radius, float slack, double tilt,
                      const EpochParameters& epoch, const SearchKernels& kernels, std::span<Index> order,
                      const SortMemory& memory, Workers& workers) {
  kernels_ = kernels;
  first_level_radius_ = 1.4F * typical_radius;
  slack_ = slack;
  tilt_ = static_cast<float>(tilt);
  for (int axis = 0; axis < 3; ++axis) {
    period_[axis] = static_cast<float>(epoch.period[axis]);
    inverse_period_[axis] = static_cast<float>(epoch.inverse_period[axis]);
  }
  plan_levels(shells, epoch, workers);

  workers.for_each(shells.size(),
                   [&](std::size_t index) { memory.keys[index] = static_cast<Index>(cell_of(shells[index])); });
  sort_by_key(memory, cell_starts_, order, workers);
  shells_.resize(shells.size() + shell_padding);
  std::fill(shells_.end() - shell_padding, shells_.end(), Shell{});
  workers.for_each(shells.size(), [&](std::size_t slot) { shells_[slot] = shells[order[slot]]; });
}

void ShellGrid::add_runs(const Level& level, const std::array<std::int64_t, 6>& cells,
                         std::vector<SlotRun>& runs) const {
  const std::array<std::int64_t, 3>& counts = level.cell_counts;
  std::array<std::int64_t, 3> first{};
  std::array<std::int64_t, 3> span{};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = floor_mod(cells[axis], counts[axis]);
    span[axis] = std::min(cells[axis + 3] - cells[axis] + 1, counts[axis]);
  }
  const std::int64_t past_x = first[0] + span[0];
  for (std::int64_t z = first[2]; z < first[2] + span[2]; ++z) {
    for (std::int64_t y = first[1]; y < first[1] + span[1]; ++y) {
      const Index* row = &cell_starts_[level.row_start(floor_mod(y, counts[1]), floor_mod(z, counts[2]))];
      runs.push_back({row[first[0]], row[std::min(past_x, counts[0])]});
      if (past_x > counts[0]) runs.push_back({row[0], row[past_x - counts[0]]});
    }
  }
}

void ShellGrid::list_runs(const Shell& low, const Shell& high, std::vector<SlotRun>& runs) const {
  runs.clear();
  for (const Level& level : levels_) {
    if (level.population == 0) continue;
    const double reach = double{high.radius} + level.largest_radius + slack_;
    std::array<std::int64_t, 6> cells{};
    for (int axis = 0; axis < 3; ++axis) {
      cells[axis] = floor_to_integer((low.centre[axis] - reach) * level.cells_per_length[axis]);
      cells[axis + 3] = floor_to_integer((high.centre[axis] + reach) * level.cells_per_length[axis]);
    }
    if (tilt_ == 0) {
      add_runs(level, cells, runs);
      continue;
    }
    for (const double across : {-1.0, 0.0, 1.0}) {
      const double bottom = low.centre[1] - reach - across * period_[1];
      const double top = high.centre[1] + reach - across * period_[1];
      if (top < -slack_ || bottom > period_[1] + slack_) continue;
      cells[0] = floor_to_integer((low.centre[0] - reach - across * tilt_) * level.cells_per_length[0]);
      cells[3] = floor_to_integer((high.centre[0] + reach - across * tilt_) * level.cells_per_length[0]);
      cells[1] = tilted_row(level, bottom);
      cells[4] = tilted_row(level, top);
      add_runs(level, cells, runs);
    }
  }
}

Index ShellGrid::gather_from(Index first, Index end, Search& search) const {
  // Shells share a search while they lie within a few cells of one row. A longer stretch would save gathering, but give
  // each shell more candidates to reject.
  const Eigen::Array4f widest = Eigen::Array4f(4, 3, 3, 1) * shells_[first].radius;
  const auto fields_of = [&](Index slot) {
    return Eigen::Array4f::Map(reinterpret_cast<const float*>(&shells_[slot]));
  };
  Eigen::Array4f low = fields_of(first);
  Eigen::Array4f high = low;
  Index slot = first + 1;
  for (; slot < end; ++slot) {
    const Eigen::Array4f lower = low.min(fields_of(slot));
    const Eigen::Array4f higher = high.max(fields_of(slot));
    if ((higher - lower - widest).maxCoeff() > 0) break;
    low = lower;
    high = higher;
  }
  gather({{low[0], low[1], low[2]}, low[3]}, {{high[0], high[1], high[2]}, high[3]}, search);
  return slot;
}

void ShellGrid::gather(const Shell& low, const Shell& high, Search& search) const {
  Candidates& candidates = search.candidates;
  candidates.wraps = false;
  for (int axis = 0; axis < 3; ++axis) {
    candidates.middle[axis] = (low.centre[axis] + high.centre[axis]) / 2;
    const float farthest = high.centre[axis] - candidates.middle[axis] + high.radius + largest_radius();
    candidates.wraps |= farthest * inverse_period_[axis] > 0.49F;
  }
  candidates.tilt = tilt_;
  candidates.period = period_;
  candidates.inverse_period = inverse_period_;
  list_runs(low, high, search.runs);
  std::size_t room = 2 * shell_padding;
  for (const SlotRun run : search.runs) room += run.end - run.begin;
  if (room > search.found.size()) {
    for (std::vector<float>& column : candidates.centre) column.resize(2 * room);
    candidates.radius.resize(2 * room);
    candidates.slot.resize(2 * room);
    search.found.resize(2 * room);
  }
  kernels_.gather(shells_.data(), search.runs, candidates);
}

}  // namespace carom
