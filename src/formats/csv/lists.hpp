#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

// Tables that give one thing for each row. They are read like any TextTable, but need no header if they have no other
// columns. Faults throw InputError.
namespace carom {

/// Reads the column "radius" or "diameter". A lone column without a header holds radii.
std::vector<double> read_radii_file(const std::filesystem::path& path);

/// A row of a file of bonds.
struct ListedPair {
  std::array<std::int64_t, 2> particles;
  std::size_t line;
};

/// Reads the columns "first" and "second", or a table of two columns with any header.
std::vector<ListedPair> read_pairs_file(const std::filesystem::path& path);

}  // namespace carom
