#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "particles/state/event.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// A spatial hash of moving particles: memory does not depend on the size of the box.
/// A particle's cell changes by whole steps when it is told to cross, and is never wrapped, so the cells of two
/// particles give their periodic shift exactly, in a box of any size. In a tilted box, a particle's cell is that of its
/// image between the two sheared sides.
class CellHash {
 public:
  explicit CellHash(const State& state);

  /// Returns when the particle's centre next leaves its cell, and remembers through which face. Beside a sheared side,
  /// it returns sooner if the cells beyond have slid by a cell's width.
  double predict_crossing(Index id, const Flight& flight, double now);

  /// Moves the particle through the face that predict_crossing found, if it found one.
  void cross(Index id, const Flight& flight, double now);

  /// Calls `visit(other, shift)` for each image of another particle that may touch this one before either crosses.
  template <class Visit>
  void for_neighbours(Index id, double now, const Visit& visit) const {
    const Resident& own = residents_[id];
    for (const Cell& offset : offsets_) {
      Cell cell{};
      Vec3 periods{};
      for (int axis = 2; axis >= 0; --axis) {
        cell[axis] = own.cell[axis] + offset[axis];
        if (axis == 0 && epoch_.is_tilted)
          cell[0] += floor_to_integer((own.periods[1] - periods[1]) * tilt_at(now, epoch_) / widths_[0]);
        periods[axis] = own.periods[axis] + wrap(cell[axis], axis);
      }
      if (std::abs(offset[0]) > reach_[0] && periods[1] == own.periods[1]) continue;
      for (Index other = heads_[bucket_of(cell)]; other != none; other = residents_[other].next) {
        const Resident& found = residents_[other];
        // Comparing the arrays as wholes would call memcmp.
        const bool same_cell = ((found.cell[0] ^ cell[0]) | (found.cell[1] ^ cell[1]) | (found.cell[2] ^ cell[2])) == 0;
        if (other != id && same_cell) visit(other, periods - found.periods);
      }
    }
  }

 private:
  using Cell = std::array<std::int64_t, 3>;
  static constexpr Index none = UINT32_MAX;
  static constexpr int no_face = -1;

  /// A particle's entry in the hash. Its unwrapped cell is `cell` plus `periods` times the number of cells along each
  /// axis.
  struct Resident {
    Cell cell;
    Vec3 periods;
    Index next;
    int exit_face;
  };

  /// Brings a coordinate into the box along a periodic axis, and returns how many periods that took.
  double wrap(std::int64_t& coordinate, int axis) const {
    if (epoch_.period[axis] == 0 || (coordinate >= 0 && coordinate < counts_[axis])) return 0;
    const std::int64_t wrapped = floor_mod(coordinate, counts_[axis]);
    const std::int64_t periods = (coordinate - wrapped) / counts_[axis];
    coordinate = wrapped;
    return static_cast<double>(periods);
  }

  /// Neighbours along x get neighbouring buckets, which spares the cache.
  [[nodiscard]] std::size_t bucket_of(const Cell& cell) const {
    const std::uint64_t row =
        (static_cast<std::uint64_t>(cell[1]) + (static_cast<std::uint64_t>(cell[2]) << 21U)) * 0x9e3779b97f4a7c15U;
    return (static_cast<std::uint64_t>(cell[0]) + (row >> 32U)) & (heads_.size() - 1);
  }

  /// Puts every particle in a cell at least `width` wide, or as wide as the box. Returns the mean number of others
  /// that a particle shares its bucket with.
  double fill(const State& state, double width);
  /// Finds the cell along one axis from the position, and from the periods along y if the axis is x.
  void locate(Resident& resident, int axis, const Vec3& position, double now) const;
  void insert(Index id);

  EpochParameters epoch_;
  Cell counts_{1, 1, 1};
  Vec3 widths_{};
  /// How many cells away a neighbour can be. Across a sheared side, the offsets go two further along x.
  Cell reach_{};
  std::vector<Cell> offsets_;
  std::vector<Resident> residents_;
  std::vector<Index> heads_;
};

}  // namespace carom
