#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "ensemble/member_numbering.hpp"
#include "results/hdf5/hdf5.hpp"

namespace carom {

/// What an ensemble's file keeps, beside its scenario, so that the sweep can grow. Each part is an optional dataset in
/// the group `parameters`.
struct SweepRecord {
  SweepHistory history;
  /// A hash of each row of the table of members. The table's file may be edited in place, and only these then show
  /// which of its rows are the old ones.
  std::vector<std::uint64_t> row_hashes;
};

/// Throws hdf5::Error.
void write_sweep_record(const hdf5::Handle& root, const SweepRecord& record);

/// Throws InputError.
SweepRecord read_sweep_record(const std::filesystem::path& path);

}  // namespace carom
