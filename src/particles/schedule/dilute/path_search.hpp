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

  BigVector<PathBlock> blocks;
  std::vector<Link> links;
};

/// A path, and the cuboid of cells in which to look for those that it meets. Each thread has its own.
struct PathProbe {
  /// The cuboid's cells at one place along an axis.
  struct Layer {
    /// What that place adds to the number of a cell.
    std::uint32_t first_cell;
    /// The path's middle along the axis, from those cells' corner.
    float place;
  };

  Index id = 0;
  Path path{};
  /// Only the first `layer_counts` are in use.
  std::array<std::vector<Layer>, 3> layers{std::vector<Layer>(1), std::vector<Layer>(1), std::vector<Layer>(1)};
  std::array<std::size_t, 3> layer_counts{1, 1, 1};
  std::vector<Index> found;
};

/// Appends to the probe's `found` all other particles whose paths come within the sum of the radii, and a few more.
using PathSearch = void (*)(const PathCells& cells, PathProbe& probe);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<PathSearch> path_searches(int dimensions);

}  // namespace carom
