#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ensemble/layout.hpp"

// The inner axes of a column may grow with a sweep: a longer run has more lags, and a new point may have more bins. The
// members that have the smaller shape are padded with NaN.
namespace carom {

/// For each index along one inner axis of the smaller shape, the index along the column's axis, if it has one.
using AxisPlaces = std::vector<std::optional<std::uint64_t>>;

/// The places of so many bins that begin where the column's do.
AxisPlaces leading_places(std::uint64_t count);

/// Moves the `values` of so many `members` into the shape of the `column`. `places` has an entry for each inner axis.
std::vector<double> in_shape_of(const Column& column, std::span<const AxisPlaces> places, std::vector<double> values,
                                std::size_t members);

/// Pads a block that has the columns of the `own` layout, so that it fits the same columns in a `wider` one.
void pad_block(const EnsembleLayout& own, const EnsembleLayout& wider, MemberBlock& block);

}  // namespace carom
