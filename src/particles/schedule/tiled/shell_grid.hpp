#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "collide/flight.hpp"
#include "core/big_vector.hpp"
#include "core/workers.hpp"
#include "particles/schedule/tiled/key_sort.hpp"
#include "particles/schedule/tiled/shell_search.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// Sorts shells by cell, and finds those that overlap a sphere. It is constant between two builds.
///
/// Shells of very different sizes go on separate levels, each with cells as wide as its largest shell. A level that
/// would have many more cells than shells is folded: cells a fixed stride apart share their place, so memory does not
/// depend on the size of the box.
class ShellGrid {
 public:
  /// One thread's working memory.
  struct Search {
    std::vector<SlotRun> runs;
    Candidates candidates;
    std::vector<Index> found;
  };

  /// `order` gets, for each slot, the index in `shells` of the shell that has it. `slack` bounds the rounding of a
  /// distance in single precision, and `tilt` is that of the box now.
  void build(std::span<const Shell> shells, float typical_radius, float slack, double tilt,
             const EpochParameters& epoch, const SearchKernels& kernels, std::span<Index> order,
             const SortMemory& memory, Workers& workers);

  [[nodiscard]] std::size_t size() const { return shells_.size() - shell_padding; }

  [[nodiscard]] float tilt() const { return tilt_; }
  [[nodiscard]] float largest_radius() const { return levels_.back().largest_radius; }

  /// The shell as it was built, however much it has widened since.
  [[nodiscard]] const Shell& shell(Index slot) const { return shells_[slot]; }

  /// Lists the slots that may overlap a probe whose centre lies between two corners, and whose radius is at most that
  /// of `high`.
  void list_runs(const Shell& low, const Shell& high, std::vector<SlotRun>& runs) const;

  /// Prepares a search for one probe.
  void gather_around(const Shell& probe, Search& search) const { gather(probe, probe, search); }

  /// Prepares a search for the shells of as many slots from `first` on as lie close together. Returns the slot after
  /// them, which is at most `end`.
  Index gather_from(Index first, Index end, Search& search) const;

  /// The slots, other than `skipped`, whose shells as built overlap `probe`, but would not if it had `inner_radius`.
  /// Valid until `search` is used again, and followed by `shell_padding` elements that may be overwritten.
  std::span<Index> overlapping(const Shell& probe, Index skipped, Search& search, float inner_radius = 0) const {
    Index* const found = search.found.data();
    return {found, kernels_.find_overlaps(search.candidates, probe, inner_radius, skipped, found)};
  }

  [[nodiscard]] bool overlap(const Shell& a, const Shell& b) const {
    float squared_distance = 0;
    float slid = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const float offset = a.centre[axis] - b.centre[axis] - slid;
      const float periods = (offset * inverse_period_[axis] + rounding_bias<float>)-rounding_bias<float>;
      const float nearest = offset - periods * period_[axis];
      slid = axis == 1 ? periods * tilt_ : 0;
      squared_distance += nearest * nearest;
    }
    return squared_distance < (a.radius + b.radius) * (a.radius + b.radius);
  }

 private:
  struct Level {
    std::size_t population = 0;
    float largest_radius = 0;
    Vec3 cells_per_length{};
    /// The number of cells that are stored along each axis, after folding.
    std::array<std::int64_t, 3> cell_counts{1, 1, 1};
    std::size_t first_cell = 0;
    /// Rows of cells are stored in bands of this many along y, a power of two, and each band layer by layer.
    std::int64_t band_rows = 1;

    [[nodiscard]] std::size_t row_start(std::int64_t y, std::int64_t z) const {
      const std::int64_t below = y & -band_rows;
      const std::int64_t row = below * cell_counts[2] + z * std::min(band_rows, cell_counts[1] - below) + (y - below);
      return first_cell + static_cast<std::size_t>(row * cell_counts[0]);
    }
  };

  void plan_levels(std::span<const Shell> shells, const EpochParameters& epoch, Workers& workers);
  [[nodiscard]] std::size_t level_of(float radius) const;
  [[nodiscard]] std::size_t cell_of(const Shell& shell) const;
  /// Gathers the candidates that list_runs() finds.
  void gather(const Shell& low, const Shell& high, Search& search) const;
  /// The row of cells that holds a height, in a tilted box. Rounding must not carry a shell across its side.
  [[nodiscard]] std::int64_t tilted_row(const Level& level, double y) const;
  void add_runs(const Level& level, const std::array<std::int64_t, 6>& cells, std::vector<SlotRun>& runs) const;

  SearchKernels kernels_{};
  std::array<float, 3> period_{};
  std::array<float, 3> inverse_period_{};
  float first_level_radius_ = 0;
  float slack_ = 0;
  float tilt_ = 0;
  std::vector<Level> levels_;
  /// The first slot of each cell, and then the number of slots.
  BigVector<Index> cell_starts_;
  BigVector<Shell> shells_;
};

}  // namespace carom
