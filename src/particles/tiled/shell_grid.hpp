#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "collide/kernels.hpp"
#include "core/big_vector.hpp"
#include "core/workers.hpp"
#include "particles/event.hpp"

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
    std::vector<ShellBlock> blocks;
    std::vector<Index> found;
    /// The cells that `blocks` covers on each level. Successive shells mostly search the same ones.
    std::vector<std::array<std::int64_t, 6>> covered;
  };

  /// `order()[slot]` is then the index in `shells` of the shell that has that slot. `slack` bounds the rounding of a
  /// distance in single precision. Invalidates every Search.
  void build(std::span<const Shell> shells, float typical_radius, float slack, const Space& space,
             const Kernels& kernels, Workers& workers);

  [[nodiscard]] std::span<const Index> order() const { return order_; }

  /// As built, however it has grown since.
  [[nodiscard]] Shell shell(Index slot) const {
    return {{centres_[0][slot], centres_[1][slot], centres_[2][slot]}, radii_[slot]};
  }

  /// The slots, other than `skipped`, whose shells as built overlap `probe`. Valid until `search` is used again.
  std::span<const Index> overlapping(const Shell& probe, Index skipped, Search& search) const;

 private:
  struct Level {
    std::size_t population = 0;
    float largest_radius = 0;
    Vec3 cells_per_length{};
    /// After folding.
    std::array<std::int64_t, 3> cell_counts{1, 1, 1};
    std::size_t first_cell = 0;
  };

  void plan_levels(std::span<const Shell> shells, const Space& space);
  [[nodiscard]] std::size_t level_of(float radius) const;
  [[nodiscard]] std::size_t cell_of(const Shell& shell) const;
  void list_blocks(const Level& level, const std::array<std::int64_t, 6>& cells, std::vector<ShellBlock>& blocks) const;

  Kernels kernels_{};
  float first_level_radius_ = 0;
  float slack_ = 0;
  std::vector<Level> levels_;
  /// The first slot of each cell, and then the number of slots.
  BigVector<Index> cell_starts_;
  BigVector<Index> cells_;
  BigVector<Index> order_;
  std::array<BigVector<float>, 3> centres_;
  BigVector<float> radii_;
  ShellColumns columns_{};
};

}  // namespace carom
