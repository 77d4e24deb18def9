#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ensemble/layout.hpp"
#include "results/hdf5/hdf5.hpp"

// A stored ensemble need not have the columns of the one that takes over its members. Another release may have written
// it, or the sweep may have grown since. So columns and labels are found by name, and frames by their time.
namespace carom {

/// The lengths of a column's inner axes in the file, or nothing if the file lacks the column. Throws hdf5::Error.
std::optional<hdf5::Shape> stored_inner_shape(const hdf5::Handle& file, const Column& column);

/// Reads `count` rows of a column, from `first_row` on, in the column's shape and with its labels. Whatever the file
/// lacks is missing. Throws hdf5::Error.
std::vector<double> read_stored_column(const hdf5::Handle& file, const Column& column, std::uint64_t first_row,
                                       std::size_t count);

}  // namespace carom
