#pragma once

#include <span>

#include "core/binning.hpp"

// Members of one grid point may bin an analysis differently: each chooses its own range of speeds, and drawn sizes give
// each its own box. Their statistics need the same bins. Coordinates and values are padded with NaN.
namespace carom {

/// The last coordinate, or zero if there is none.
double reach_of(std::span<const double> coordinates);

/// Moves a curve from its `own` coordinates onto the `common` ones. Bins share their contents by their overlap, and
/// points are joined by straight lines.
void move_onto(std::span<const double> common, std::span<const double> own, Binning binning, std::span<double> values);

}  // namespace carom
