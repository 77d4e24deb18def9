#pragma once

#include <algorithm>
#include <cmath>

#include "collide/box_geometry.hpp"

namespace carom {

/// The shape of a grid of cells whose memory does not depend on the size of the box. Where the box has room for more
/// cells than are allowed, the grid is folded: cells that lie a fixed stride apart share their storage.
struct FoldedCells {
  /// The cells are at least `width` wide, or as wide as the box, and at most `most_cells` are stored.
  FoldedCells(const BoxGeometry& geometry, double width, double most_cells) {
    for (int axis = 0; axis < geometry.dimensions; ++axis)
      counts[axis] = std::clamp(std::floor(geometry.size[axis] / width), 1.0, 1e15);
    while (counts[0] * counts[1] * counts[2] > most_cells) {
      const auto longest = std::ranges::max_element(counts) - counts.begin();
      counts[longest] = std::floor(counts[longest] / 2);
      folds[longest] *= 2;
    }
  }

  /// How many cells are stored along each axis, and how many cells of the box share each of them.
  Vec3 counts{1, 1, 1};
  Vec3 folds{1, 1, 1};
};

}  // namespace carom
