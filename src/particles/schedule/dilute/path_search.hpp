#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/big_vector.hpp"
#include "particles/state/event.hpp"

// The inner loop of the DiluteScheduler, compiled for several instruction sets and chosen at run time. It only rules
// pairs out, so it may round differently on each.
namespace carom {

/// A particle's straight path through one stretch of time, in single precision. The unit of length is about a cell's
/// width, and time runs from -1 to 1.
struct Path {
  /// Where it is at time zero, from the corner of its cell.
  std::array<float, 3> middle;
  std::array<float, 3> velocity;
  float radius;
};

/// Some of a cell's paths, in columns. A path that has been removed has a radius of NaN.
struct alignas(64) PathBlock {
  static constexpr std::uint32_t capacity = 16;
  using Column = std::array<float, capacity>;

  std::array<Column, 3> middle;
  std::array<Column, 3> velocity;
  Column radius;
  std::array<Index, capacity> id;
};

/// The paths of all particles, by the cell that holds their middle. A cell's first block has the cell's number.
struct PathCells {
  struct Link {
    std::uint32_t count;
    /// The cell's next block, or zero.
    std::uint32_t next;
  };

  std::array<std::int64_t, 3> counts{1, 1, 1};
  std::array<float, 3> widths{};
  BigVector<PathBlock> blocks;
  std::vector<Link> links;
};

/// A path, and the cuboid of cells in which to look for those that it meets. The cuboid may wrap around the grid.
struct PathProbe {
  /// Its middle is measured from the corner of the first cell.
  Path path;
  /// The earliest time that matters.
  float from;
  std::array<std::int64_t, 3> first_cell;
  std::array<std::int64_t, 3> cell_counts;
};

/// Appends to `found` the particles whose paths come within the sum of the radii of the probe's.
using PathSearch = void (*)(const PathCells& cells, const PathProbe& probe, std::vector<Index>& found);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<PathSearch> path_searches(int dimensions);

}  // namespace carom
