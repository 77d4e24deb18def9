#include "analysis/neighbour_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/analysis_kernels.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The whole part of `value`, from 0 to `highest`. Comparing whole numbers leaves the compiler no reason to branch.
std::int64_t clamped(double value, std::int64_t highest) {
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(value), 0, highest);
}

}  // namespace

Neighbours::Neighbours() : kernels_(&analysis_kernels()) {}

std::span<const std::int32_t> Neighbours::bins(double bins_per_length, std::size_t bins) {
  bins_.resize(squares_.size());
  kernels_->bin_distances(std::span(squares_).first(size_), bins_per_length, static_cast<double>(bins - 1),
                          bins_.data());
  return std::span(bins_).first(size_);
}

NeighbourGrid::NeighbourGrid(std::span<const Particle> particles, const BoxGeometry& geometry, double usual_radius,
                             Workers& workers)
    : dimensions_(geometry.dimensions),
      period_(geometry.period),
      inverse_period_(geometry.inverse_period),
      tilt_(geometry.tilt),
      ids_(particles.size()) {
  if (particles.empty()) return;
  measure(particles, usual_radius, workers);
  const BigVector<Centre> centres = sort_into_rows(particles, workers);
  cells_.resize(size() + 2 * rows_.size());
  for (BigVector<double>& column : coordinates_) {
    column.resize(size() + most_analysis_lanes);
    std::fill_n(&column[size()], most_analysis_lanes, 0);
  }
  const std::size_t tasks = std::min(rows_.size(), Workers::block_count(size()));
  workers.run(tasks, [&](std::size_t task, int /*worker*/) {
    for (std::size_t row = rows_.size() * task / tasks; row < rows_.size() * (task + 1) / tasks; ++row)
      sort_row(row, std::span(centres).subspan(rows_[row].first, rows_[row].count));
  });
}

void NeighbourGrid::measure(std::span<const Particle> particles, double usual_radius, Workers& workers) {
  low_ = high_ = particles.front().position;
  std::vector<Bounds> blocks(Workers::block_count(size()));
  workers.for_blocks(size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    Bounds bounds{low_, high_};
    for (const Particle& particle : particles.subspan(begin, end - begin))
      bounds = enclosing(bounds, particle.position);
    blocks[begin / Workers::block_size] = bounds;
  });
  for (const Bounds& bounds : blocks) {
    low_ = per_axis_min(low_, bounds.low);
    high_ = per_axis_max(high_, bounds.high);
  }

  // The centres may fill a cuboid, a sheet or a line. The largest of the three spacings is the true one.
  Vec3 sides = high_ - low_;
  std::ranges::sort(sides, std::greater());
  spacing_ = std::max(particles.front().radius, 1e-100);
  double volume = 1 / static_cast<double>(size());
  for (int axis = 0; axis < dimensions_ && (volume *= sides[axis]) > 0; ++axis) {
    const double spacing = portable_root(volume, axis + 1);
    spacing_ = axis == 0 ? spacing : std::max(spacing_, spacing);
  }
  // This keeps the number of any cell, even for a point a period away, within the range of whole numbers.
  spacing_ = std::max(spacing_, 1e-15 * std::max(std::ranges::max(period_), usual_radius));
  // Narrow rows have fewer candidates that are too far away, and wide ones fewer stretches to look up.
  row_width_ = std::max(1.6 * spacing_, usual_radius / 2);
  rows_per_length_ = 1 / row_width_;
  for (int axis = 1; axis < dimensions_; ++axis)
    row_counts_[axis] = floor_to_integer((high_[axis] - low_[axis]) * rows_per_length_) + 1;
}

std::int64_t NeighbourGrid::row_along(int axis, double coordinate) const {
  const double row = (coordinate - low_[axis]) * rows_per_length_;
  return clamped(row, row_counts_[axis] - 1);
}

std::uint32_t NeighbourGrid::Row::cell_of(double x) const {
  return static_cast<std::uint32_t>(clamped((x - low) * cells_per_length, count));
}

BigVector<NeighbourGrid::Centre> NeighbourGrid::sort_into_rows(std::span<const Particle> particles, Workers& workers) {
  rows_.resize(static_cast<std::size_t>(row_counts_[1] * row_counts_[2]));
  // The sort is stable, so the number of parts does not change its result.
  const std::size_t parts = std::min(
      {static_cast<std::size_t>(workers.count()), Workers::block_count(size()), 4 * size() / rows_.size() + 1});
  std::vector<std::uint32_t> cursors(parts * rows_.size());
  const auto for_cursors = [&](const auto& visit) {
    workers.run(parts, [&](std::size_t part, int /*worker*/) {
      for (std::size_t id = size() * part / parts; id < size() * (part + 1) / parts; ++id) {
        const Vec3& position = particles[id].position;
        visit(id,
              cursors[part * rows_.size() + row_along(2, position[2]) * row_counts_[1] + row_along(1, position[1])]);
      }
    });
  };
  for_cursors([](std::size_t /*id*/, std::uint32_t& count) { ++count; });
  std::uint32_t filled = 0;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    rows_[row].first = filled;
    for (std::size_t part = 0; part < parts; ++part)
      filled += std::exchange(cursors[part * rows_.size() + row], filled);
    rows_[row].count = filled - rows_[row].first;
  }
  BigVector<Centre> centres(size());
  for_cursors([&](std::size_t id, std::uint32_t& cursor) {
    centres[cursor++] = {particles[id].position, static_cast<std::uint32_t>(id)};
  });
  return centres;
}

void NeighbourGrid::sort_row(std::size_t index, std::span<const Centre> centres) {
  Row& row = rows_[index];
  const std::span starts = std::span(cells_).subspan(row.first + 2 * index, row.count + 2);
  std::ranges::fill(starts, centres.empty() ? row.first : 0);
  if (centres.empty()) return;
  const auto [lowest, highest] =
      std::ranges::minmax(centres, {}, [](const Centre& centre) { return centre.position[0]; });
  row.low = lowest.position[0];
  const double length = highest.position[0] - row.low;
  row.cells_per_length = row.count / std::max(length, spacing_);

  starts[0] = row.first;
  for (const Centre& centre : centres) ++starts[row.cell_of(centre.position[0])];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Centre& centre : centres) {
    const std::uint32_t place = --starts[row.cell_of(centre.position[0])];
    for (int axis = 0; axis < 3; ++axis) coordinates_[axis][place] = centre.position[axis];
    ids_[place] = centre.id;
  }
}

void NeighbourGrid::search(std::size_t place, double radius, std::size_t first_place, Neighbours& found) const {
  found.size_ = 0;
  found.centres_.clear();
  const Vec3 own = position(place);
  // The images that lie within the radius of any centre. Without a period, both bounds are zero.
  const auto images_along = [&](int axis, double coordinate) {
    if (axis >= dimensions_) return std::array<std::int64_t, 2>{};
    return std::array{-floor_to_integer((coordinate + radius - low_[axis]) * inverse_period_[axis]),
                      floor_to_integer((high_[axis] + radius - coordinate) * inverse_period_[axis])};
  };
  const auto [first_y, last_y] = images_along(1, own[1]);
  const auto [first_z, last_z] = images_along(2, own[2]);
  for (std::int64_t z = first_z; z <= last_z; ++z) {
    for (std::int64_t y = first_y; y <= last_y; ++y) {
      const Vec3 slid{own[0] + static_cast<double>(y) * tilt_, own[1], own[2]};
      const auto [first_x, last_x] = images_along(0, slid[0]);
      for (std::int64_t x = first_x; x <= last_x; ++x) {
        const Vec3 shift{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
        search_image(slid + per_axis_product(shift, period_), radius, first_place,
                     shift == Vec3{} ? static_cast<std::uint32_t>(place) : UINT32_MAX, found);
      }
    }
  }
}

void NeighbourGrid::search_image(const Vec3& centre, double radius, std::size_t first_place, std::uint32_t own,
                                 Neighbours& found) const {
  // The margin keeps rounding from hiding a candidate, and no centre is as far away as the limit.
  const double reach = std::min(radius * (1 + 1e-9), 1e17 * spacing_);
  const auto gap_to_row = [&](int axis, std::int64_t row) {
    const double from_middle = centre[axis] - low_[axis] - (static_cast<double>(row) + 0.5) * row_width_;
    const double gap = std::abs(from_middle) - row_width_ * (0.5 + 1e-9);
    return (gap + std::abs(gap)) / 2;
  };
  const std::int64_t first_y = row_along(1, centre[1] - reach);
  const std::int64_t last_y = row_along(1, centre[1] + reach);
  const std::int64_t last_z = row_along(2, centre[2] + reach);
  const std::int64_t own_z = first_place > 0 ? row_along(2, coordinates_[2][first_place - 1]) : 0;
  const std::int64_t first_z = std::max(row_along(2, centre[2] - reach), own_z);
  if (first_z > last_z) return;
  const auto most_stretches = static_cast<std::size_t>((last_y - first_y + 1) * (last_z - first_z + 1));
  if (found.stretches_.size() < most_stretches) found.stretches_.resize(most_stretches);
  // Which rows have candidates cannot be predicted, so the loop does not branch on that.
  std::size_t stretches = 0;
  std::size_t candidates = 0;
  for (std::int64_t z = first_z; z <= last_z; ++z) {
    const double gap_z = gap_to_row(2, z);
    for (std::int64_t y = first_y; y <= last_y; ++y) {
      const auto index = static_cast<std::size_t>(z * row_counts_[1] + y);
      const Row& row = rows_[index];
      if (row.first + row.count <= first_place) continue;
      const double gap_y = gap_to_row(1, y);
      const double squared_chord = reach * reach - gap_y * gap_y - gap_z * gap_z;
      const double half_chord = std::sqrt(std::abs(squared_chord));
      const std::uint32_t* const starts = &cells_[row.first + 2 * index];
      const std::uint32_t begin =
          std::max(starts[row.cell_of(centre[0] - half_chord)], static_cast<std::uint32_t>(first_place));
      const std::uint32_t end = starts[row.cell_of(centre[0] + half_chord) + 1];
      const std::uint32_t is_used =
          static_cast<std::uint32_t>(squared_chord > 0) & static_cast<std::uint32_t>(begin < end);
      found.stretches_[stretches] = {begin, end};
      stretches += is_used;
      candidates += static_cast<std::size_t>(is_used * (end - begin));
    }
  }
  if (const std::size_t room = found.size_ + candidates + most_analysis_lanes; found.squares_.size() < room) {
    found.squares_.resize(2 * room);
    found.places_.resize(2 * room);
    found.images_.resize(2 * room);
  }
  const DistanceSearch request{{coordinates_[0].data(), coordinates_[1].data(), coordinates_[2].data()},
                               std::span(found.stretches_).first(stretches),
                               centre,
                               radius * radius,
                               own};
  const std::size_t more =
      found.kernels_->find_within(request, &found.squares_[found.size_], &found.places_[found.size_]);
  std::fill_n(&found.images_[found.size_], more, found.centres_.size());
  found.size_ += more;
  found.centres_.push_back(centre);
}

void NeighbourGrid::find_nearest(std::size_t place, std::size_t count, Neighbours& found) const {
  if (period_ == Vec3{}) count = std::min(count, size() - 1);
  found.size_ = 0;
  if (count == 0) return;
  // The result does not depend on the radius at which the search begins.
  double radius = found.reach_ > 0 ? found.reach_ : spacing_;
  for (search(place, radius, 0, found); found.size_ < count; search(place, radius, 0, found)) radius *= 1.25;
  const double farthest = found.kernels_->nth_smallest(found.squares_.data(), found.size_, count);
  found.reach_ = std::max(1.15 * std::sqrt(farthest), 1e-3 * spacing_);

  std::size_t ties = count;
  for (std::size_t k = 0; k < found.size_; ++k) ties -= found.squares_[k] < farthest ? 1 : 0;
  std::size_t kept = 0;
  for (std::size_t k = 0; k < found.size_; ++k) {
    const double square = found.squares_[k];
    found.squares_[kept] = square;
    found.places_[kept] = found.places_[k];
    found.images_[kept] = found.images_[k];
    const std::size_t is_tie = static_cast<std::size_t>(square == farthest) & static_cast<std::size_t>(ties > 0);
    ties -= is_tie;
    kept += static_cast<std::size_t>(square < farthest) + is_tie;
  }
  found.size_ = kept;
}

}  // namespace carom
