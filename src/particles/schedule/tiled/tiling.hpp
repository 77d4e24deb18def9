#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "core/big_vector.hpp"
#include "core/workers.hpp"
#include "particles/schedule/tiled/shell_grid.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// A tile, and half a tile on every side. A pass changes only particles whose whole shell lies in its zone.
/// Zones that are worked on at once are disjoint, so no neighbour of such a particle is changed by another thread.
struct Zone {
  static constexpr float unbounded = std::numeric_limits<float>::infinity();

  std::array<float, 3> middle{};
  std::array<float, 3> half_width{unbounded, unbounded, unbounded};
  /// The period is infinite along walled axes.
  std::array<float, 3> period{unbounded, unbounded, unbounded};
  /// The tilt of the box when the shells were built.
  float tilt = 0;

  [[nodiscard]] bool contains(Shell shell) const {
    if (tilt != 0) [[unlikely]] {
      shell.centre[0] -= nearest_whole((shell.centre[1] - middle[1]) / period[1]) * tilt;
      shell.centre[0] -= nearest_whole((shell.centre[0] - middle[0]) / period[0]) * period[0];
    }
    float excess = -1;
    for (int axis = 0; axis < 3; ++axis) {
      const float distance = std::abs(shell.centre[axis] - middle[axis]);
      excess = std::max(excess, std::min(distance, period[axis] - distance) + shell.radius - half_width[axis]);
    }
    return excess <= 0;
  }
};

/// A cuboid of the box whose particles fit in a core's cache. It is one thread's task in a window.
struct Tile {
  Zone zone;
  /// The slots whose shells are centred in the tile.
  std::span<const Index> residents;
  /// Its lowest and its highest corner, as shells without a radius.
  Shell low;
  Shell high;
};

/// The number of tiles along each axis.
using TileCounts = std::array<int, 3>;

/// Cuts the box into cubes that are about `side` wide.
TileCounts cubic_tiles(double side, const EpochParameters& epoch);

/// Cuts the box as seldom as gives each thread a tile of each colour, into tiles no narrower than `narrowest`.
TileCounts tiles_for_threads(int threads, double narrowest, const EpochParameters& epoch);

/// Cuts the box into tiles, and gives them 4 colours in two dimensions or 8 in three, so that a whole tile lies between
/// any two of one colour. Tiles of one colour can then run at the same time without locks.
class Tiling {
 public:
  /// `slack` bounds the rounding of a distance in single precision.
  void build(const ShellGrid& grid, const TileCounts& counts, float slack, const EpochParameters& epoch,
             const SortMemory& memory, Workers& workers);

  /// Tiles without particles are left out. If they differ much, the fullest come first, so that no thread is left with
  /// a long task at the end.
  [[nodiscard]] const std::array<std::vector<Tile>, 8>& by_colour() const { return by_colour_; }

 private:
  std::array<std::vector<Tile>, 8> by_colour_;
  std::vector<Index> starts_;
  BigVector<Index> residents_;
};

}  // namespace carom
