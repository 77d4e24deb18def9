#include "particles/schedule/dilute/path_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "collide/folded_cells.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// With this many paths in a cell on average, most cells fill most of one block.
constexpr double paths_per_cell = 9;
/// In half a stretch, a typical particle moves this many cells, and none may move further than that.
constexpr double typical_travel = 0.38;
constexpr double longest_travel = 4;
constexpr float removed = std::numeric_limits<float>::quiet_NaN();

}  // namespace

PathGrid::PathGrid(const State& state, std::size_t kernel)
    : state_(state), search_(path_searches(state.epoch.dimensions).at(kernel)), filed_(state.size()) {}

void PathGrid::build(double start) {
  const EpochParameters& epoch = state_.epoch;
  const auto count = static_cast<double>(std::max<std::size_t>(state_.present(), 1));
  start_ = start;
  mean_velocity_ = {};
  for (const Flight& flight : state_.flights) {
    if (!is_absorbed(flight)) mean_velocity_ = mean_velocity_ + velocity_at(flight, start, epoch);
  }
  mean_velocity_ = mean_velocity_ * (1 / count);

  // The width assumes an evenly filled box. If the cells come out crowded, the particles fill only a part of it.
  const double even =
      cube_side(volume_of(epoch.size, epoch.dimensions) * paths_per_cell / count, epoch.size, epoch.dimensions);
  const double narrowest = 4 * state_.scales.largest_radius * epoch.reach;
  width_ = std::max(std::min(even, 1.05 * width_), narrowest);
  for (;;) {
    choose_length();
    lay_out_cells();
    const double excess = file_all() / paths_per_cell;
    if (excess < 3 || width_ <= narrowest) return;
    width_ = std::max(width_ / portable_root(excess, epoch.dimensions), narrowest);
  }
}

Vec3 PathGrid::relative_velocity(Index id) const {
  return velocity_at(state_.flight(id), start_, state_.epoch) - mean_velocity_;
}

void PathGrid::choose_length() {
  const EpochParameters& epoch = state_.epoch;
  double sum_of_squares = 0;
  double top_square = 0;
  for (const Flight& flight : state_.flights) {
    if (is_absorbed(flight)) continue;
    const double square = squared_norm(velocity_at(flight, start_, epoch) - mean_velocity_);
    sum_of_squares += square;
    top_square = std::max(top_square, square);
  }
  // Two particles that touch within the stretch must be less than half a period apart in its middle.
  const double contact = 2 * state_.scales.largest_radius * epoch.reach;
  double farthest = longest_travel * width_;
  for (const double period : epoch.period) {
    if (period > 0) farthest = std::min(farthest, (0.49 * period - contact) / 2);
  }
  const double typical_speed = std::sqrt(sum_of_squares / static_cast<double>(state_.size()));
  // The fastest particle gets only two thirds of the way, so that collisions seldom make one that is too fast.
  const double half = std::min({typical_travel * width_ / typical_speed, farthest / (1.5 * std::sqrt(top_square)),
                                std::sqrt(typical_travel * width_ / epoch.gravity_size), 1e100});
  end_ = std::max(std::min(start_ + 2 * half, epoch.horizon), next_instant(start_));
  half_length_ = (end_ - start_) / 2;
  speed_limit_ = farthest / width_;

  const double speeds = std::sqrt(squared_norm(mean_velocity_)) + state_.scales.top_speed + epoch.gravity_size * end_;
  blur_ = 0x1p-44 * ((longest_side(epoch.size, epoch.dimensions) + (speeds + std::sqrt(top_square)) * end_) / width_);
  largest_radius_ = static_cast<float>(contact / 2 / width_ + blur_);
}

void PathGrid::lay_out_cells() {
  const EpochParameters& epoch = state_.epoch;
  const auto [counts, folds] = FoldedCells(epoch, width_, static_cast<double>(state_.size()) / 4 + 1);
  for (int axis = 0; axis < epoch.dimensions; ++axis) {
    stored_[axis] = static_cast<std::int64_t>(counts[axis]);
    unfolded_[axis] = static_cast<std::int64_t>(counts[axis] * folds[axis]);
    cell_size_[axis] = epoch.size[axis] / (counts[axis] * folds[axis]);
    cells_per_length_[axis] = 1 / cell_size_[axis];
  }
  const auto cell_count = static_cast<std::size_t>(counts[0] * counts[1] * counts[2]);
  cells_.links.assign(cell_count, {});
  cells_.blocks.resize(cell_count);
  for (PathBlock& block : cells_.blocks) {
    block = {};
    block.radius.fill(removed);
  }
}

double PathGrid::file_all() {
  top_speeds_ = {};
  std::vector<Index> populations(cells_.links.size());
  double seen = 0;
  for_ids(state_, 0, state_.size(), [&](std::size_t id) {
    if (!is_absorbed(state_.flight(id))) seen += 2.0 * populations[file(static_cast<Index>(id), false)]++;
  });
  return seen / static_cast<double>(state_.size());
}

inline std::int64_t PathGrid::cell_at(double place, int axis) const {
  const std::int64_t cell = floor_to_integer(place);
  return state_.epoch.walled[axis] ? std::clamp<std::int64_t>(cell, 0, unfolded_[axis] - 1) : cell;
}

inline std::int64_t PathGrid::stored_cell(std::int64_t cell, int axis) const {
  const std::int64_t count = stored_[axis];
  cell += count * static_cast<std::int64_t>(cell < 0);
  return floor_mod(cell, count);
}

bool PathGrid::find_hole(std::uint32_t cell, Filed& filed) const {
  filed.block = cell;
  do {
    for (filed.lane = 0; filed.lane < cells_.links[filed.block].count; ++filed.lane) {
      if (std::isnan(cells_.blocks[filed.block].radius[filed.lane])) return true;
    }
    filed.block = cells_.links[filed.block].next;
  } while (filed.block != 0);
  return false;
}

inline void PathGrid::append_lane(std::uint32_t cell, Filed& filed) {
  // A cell's second block is always its newest.
  std::vector<PathCells::Link>& links = cells_.links;
  filed.block = links[cell].next == 0 ? cell : links[cell].next;
  if (links[filed.block].count == PathBlock::capacity) {
    filed.block = static_cast<std::uint32_t>(links.size());
    links.push_back({0, links[cell].next});
    links[cell].next = filed.block;
    cells_.blocks.emplace_back(PathBlock{}).radius.fill(removed);
  }
  filed.lane = links[filed.block].count++;
}

std::size_t PathGrid::file(Index id, bool fills_holes) {
  const EpochParameters& epoch = state_.epoch;
  const Vec3 travel = relative_velocity(id) * half_length_;
  const Vec3 middle =
      nearest_image(position_at(state_.flight(id), start_, epoch) + travel - epoch.period * 0.5, epoch) +
      epoch.period * 0.5;
  Filed& filed = filed_[id];
  std::int64_t cell = 0;
  for (int axis = epoch.dimensions - 1; axis >= 0; --axis) {
    filed.cell[axis] = cell_at(middle[axis] * cells_per_length_[axis], axis);
    cell = cell * stored_[axis] + stored_cell(filed.cell[axis], axis);
  }

  const auto first = static_cast<std::uint32_t>(cell);
  if (!fills_holes || !find_hole(first, filed)) append_lane(first, filed);

  PathBlock& block = cells_.blocks[filed.block];
  const double per_length = 1 / width_;
  for (int axis = 0; axis < epoch.dimensions; ++axis) {
    const double offset = middle[axis] - static_cast<double>(filed.cell[axis]) * cell_size_[axis];
    block.middle[axis][filed.lane] = static_cast<float>(offset * per_length);
    block.velocity[axis][filed.lane] = static_cast<float>(travel[axis] * per_length);
    top_speeds_[axis] = std::max(top_speeds_[axis], std::abs(block.velocity[axis][filed.lane]));
  }
  block.radius[filed.lane] = static_cast<float>(state_.flight(id).radius * epoch.reach * per_length + blur_);
  block.id[filed.lane] = id;
  return first;
}

bool PathGrid::refile(Index id) {
  if (squared_norm(relative_velocity(id) * (half_length_ / width_)) > speed_limit_ * speed_limit_) return false;
  cells_.blocks[filed_[id].block].radius[filed_[id].lane] = removed;
  if (!is_absorbed(state_.flight(id))) file(id, true);
  return true;
}

void PathGrid::search(Index id, Whom whom, PathProbe& probe) const {
  const Filed& filed = filed_[id];
  const PathBlock& block = cells_.blocks[filed.block];
  Path& path = probe.path;
  for (int axis = 0; axis < 3; ++axis) path.velocity[axis] = block.velocity[axis][filed.lane];
  // No length in a search exceeds some dozen cells, so this is many times what single precision can lose.
  path.radius = block.radius[filed.lane] + 0x1p-13F;
  const float speed = std::sqrt(path.velocity[0] * path.velocity[0] + path.velocity[1] * path.velocity[1] +
                                path.velocity[2] * path.velocity[2]);

  std::int64_t stride = 1;
  for (int axis = 0; axis < state_.epoch.dimensions; stride *= stored_[axis++]) {
    const float other_speed = whom == Whom::all ? top_speeds_[axis] : std::min(top_speeds_[axis], speed);
    const double reach = path.radius + largest_radius_ + std::abs(path.velocity[axis]) + other_speed;
    const double middle = block.middle[axis][filed.lane];
    const double cells_per_unit = cells_per_length_[axis] * width_;
    const auto own = static_cast<double>(filed.cell[axis]);
    const std::int64_t first = cell_at(own + (middle - reach) * cells_per_unit, axis);
    const std::int64_t last = cell_at(own + (middle + reach) * cells_per_unit, axis);

    const std::size_t count = probe.layer_counts[axis] = static_cast<std::size_t>(last - first + 1);
    std::vector<PathProbe::Layer>& layers = probe.layers[axis];
    // Too many layers are filled in, since a number that varies would cost a mispredicted branch.
    const std::size_t filled = std::max<std::size_t>(count, 4);
    if (layers.size() < filled) layers.resize(filled);
    const double width = cell_size_[axis] / width_;
    double place = middle + static_cast<double>(filed.cell[axis] - first) * width;
    std::int64_t cell = stored_cell(first, axis);
    for (PathProbe::Layer& layer : std::span(layers).first(filled)) {
      layer = {static_cast<std::uint32_t>(cell * stride), static_cast<float>(place)};
      place -= width;
      cell = (cell + 1) * static_cast<std::int64_t>(cell + 1 < stored_[axis]);
    }
  }
  probe.id = id;
  probe.found.clear();
  search_(cells_, probe);
}

}  // namespace carom
