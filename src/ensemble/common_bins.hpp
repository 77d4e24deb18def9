#pragma once

#include <span>

#include "core/binning.hpp"

// The members at one grid point may bin an analysis differently: each chooses its own range of speeds, and random sizes
// give each its own box. Statistics over those members need common bins. Arrays of coordinates and of values are padded
// with NaN.
namespace carom {

/// The last coordinate before the padding, or zero if there is none.
double reach_of(std::span<const double> coordinates);

/// Resamples the `values` of a curve, in place, from its `own` coordinates onto the `common` ones. Bins contribute in
/// proportion to their overlap, and points are interpolated linearly, up to half a step beyond the ends.
void move_onto(std::span<const double> common, std::span<const double> own, Binning binning, std::span<double> values);

}  // namespace carom
