#include "particles/tiled/shell_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace carom {
namespace {

std::int64_t fold(std::int64_t cell, std::int64_t count) {
  return cell >= 0 && cell < count ? cell : floor_mod(cell, count);
}

}  // namespace

std::size_t ShellGrid::level_of(float radius) const {
  return radius <= first_level_radius_ ? 0 : 1 + static_cast<std::size_t>(std::ilogb(radius / first_level_radius_));
}

void ShellGrid::plan_levels(std::span<const Shell> shells, const Space& space) {
  levels_.clear();
  for (const Shell& shell : shells) {
    const std::size_t index = level_of(shell.radius);
    if (index >= levels_.size()) levels_.resize(index + 1);
    ++levels_[index].population;
    levels_[index].largest_radius = std::max(levels_[index].largest_radius, shell.radius);
  }

  std::size_t cell_count = 0;
  for (Level& level : levels_) {
    level.first_cell = cell_count;
    if (level.population == 0) continue;
    const double width = 2.0 * (level.largest_radius + slack_);
    Vec3 counts{1, 1, 1};
    Vec3 folds{1, 1, 1};
    for (int axis = 0; axis < space.dimensions; ++axis)
      counts[axis] = std::max(std::floor(space.size[axis] / width), 1.0);
    const double most_cells = std::min(2 * static_cast<double>(level.population) + 64, 2e9);
    while (counts[0] * counts[1] * counts[2] > most_cells) {
      const auto longest = std::ranges::max_element(counts) - counts.begin();
      counts[longest] = std::floor(counts[longest] / 2);
      folds[longest] *= 2;
    }
    for (int axis = 0; axis < space.dimensions; ++axis) {
      level.cell_counts[axis] = static_cast<std::int64_t>(counts[axis]);
      level.cells_per_length[axis] = counts[axis] * folds[axis] / space.size[axis];
    }
    cell_count += static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
  }
  cell_starts_.assign(cell_count + 2, 0);
}

std::size_t ShellGrid::cell_of(const Shell& shell) const {
  const Level& level = levels_[level_of(shell.radius)];
  std::int64_t cell = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const std::int64_t count = level.cell_counts[axis];
    cell = cell * count + fold(floor_to_integer(shell.centre[axis] * level.cells_per_length[axis]), count);
  }
  return level.first_cell + static_cast<std::size_t>(cell);
}

void ShellGrid::build(std::span<const Shell> shells, float typical_radius, float slack, const Space& space,
                      const Kernels& kernels, Workers& workers) {
  kernels_ = kernels;
  first_level_radius_ = 1.4F * typical_radius;
  slack_ = slack;
  plan_levels(shells, space);

  // A counting sort. Counts begin two places late, so that the running sum and then the scatter leave the starts.
  const std::size_t count = shells.size();
  cells_.resize(count);
  order_.resize(count);
  workers.for_each(count, [&](std::size_t index) { cells_[index] = static_cast<Index>(cell_of(shells[index])); });
  for (const Index cell : cells_) ++cell_starts_[std::size_t{cell} + 2];
  std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
  for (Index index = 0; index < count; ++index) order_[cell_starts_[std::size_t{cells_[index]} + 1]++] = index;

  const auto prepare = [&](BigVector<float>& column) {
    column.resize(count + shell_padding);
    std::fill(column.end() - shell_padding, column.end(), 0.0F);
    return column.data();
  };
  columns_.radius = prepare(radii_);
  for (int axis = 0; axis < 3; ++axis) {
    columns_.centre[axis] = prepare(centres_[axis]);
    columns_.period[axis] = static_cast<float>(space.period[axis]);
    columns_.inverse_period[axis] = static_cast<float>(space.inverse_period[axis]);
  }
  workers.for_each(count, [&](std::size_t slot) {
    const Shell& shell = shells[order_[slot]];
    for (int axis = 0; axis < 3; ++axis) centres_[axis][slot] = shell.centre[axis];
    radii_[slot] = shell.radius;
  });
}

void ShellGrid::list_blocks(const Level& level, const std::array<std::int64_t, 6>& cells,
                            std::vector<ShellBlock>& blocks) const {
  const std::array<std::int64_t, 3>& counts = level.cell_counts;
  std::array<std::int64_t, 3> first{};
  std::array<std::int64_t, 3> span{};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = fold(cells[axis], counts[axis]);
    span[axis] = std::min(cells[axis + 3] - cells[axis] + 1, counts[axis]);
  }
  const auto add_run = [&](Index begin, Index end) {
    for (; begin < end; begin += kernels_.shell_lanes) {
      blocks.push_back({begin, std::min(end - begin, kernels_.shell_lanes)});
    }
  };
  const std::int64_t past_x = first[0] + span[0];
  for (std::int64_t z = first[2]; z < first[2] + span[2]; ++z) {
    for (std::int64_t y = first[1]; y < first[1] + span[1]; ++y) {
      const Index* row =
          &cell_starts_[level.first_cell] + (fold(z, counts[2]) * counts[1] + fold(y, counts[1])) * counts[0];
      add_run(row[first[0]], row[std::min(past_x, counts[0])]);
      if (past_x > counts[0]) add_run(row[0], row[past_x - counts[0]]);
    }
  }
}

std::span<const Index> ShellGrid::overlapping(const Shell& probe, Index skipped, Search& search) const {
  bool same_cells = search.covered.size() == levels_.size();
  search.covered.resize(levels_.size());
  for (std::size_t index = 0; index < levels_.size(); ++index) {
    const Level& level = levels_[index];
    const double reach = double{probe.radius} + level.largest_radius + slack_;
    std::array<std::int64_t, 6> cells{};
    for (int axis = 0; axis < 3; ++axis) {
      // Whole cells either side, so that the shells of one cell share their search.
      const double scale = level.cells_per_length[axis];
      const double cell_reach = reach * scale <= 1 && scale > 0 ? 1 : reach * scale;
      cells[axis] = floor_to_integer(probe.centre[axis] * scale - cell_reach);
      cells[axis + 3] = floor_to_integer(probe.centre[axis] * scale + cell_reach);
    }
    same_cells = same_cells && cells == search.covered[index];
    search.covered[index] = cells;
  }

  if (!same_cells) {
    search.blocks.clear();
    for (std::size_t index = 0; index < levels_.size(); ++index) {
      if (levels_[index].population > 0) list_blocks(levels_[index], search.covered[index], search.blocks);
    }
    search.found.resize(std::max(search.found.size(), search.blocks.size() * kernels_.shell_lanes));
  }
  return {search.found.data(), kernels_.find_overlaps(columns_, search.blocks, probe, skipped, search.found.data())};
}

}  // namespace carom
