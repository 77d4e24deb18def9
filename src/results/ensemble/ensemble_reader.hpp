#pragma once

#include <cstdint>
#include <filesystem>

#include "ensemble/layout.hpp"

namespace carom {

/// Reads `count` committed rows, from `first_row` on, out of a file that holds this shard. The members keep the numbers
/// that they have in that file. They get the layout's columns, with missing values for whatever the file lacks. Throws
/// InputError.
MemberBlock read_members(const std::filesystem::path& path, const EnsembleLayout& layout, const Shard& shard,
                         std::uint64_t first_row, std::size_t count);

/// Gives each analysis in the layout at least as many bins as it has in a file. The layout's own sizes come from a
/// sample of the members, and a grown sweep's sample may miss the widest of the stored ones. Throws InputError.
void widen_for_members_of(const std::filesystem::path& path, EnsembleLayout& layout);

}  // namespace carom
