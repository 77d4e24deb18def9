#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ensemble/layout.hpp"
#include "results/ensemble/replica_statistics.hpp"
#include "results/ensemble/sweep_record.hpp"
#include "results/hdf5/named_arrays.hpp"
#include "results/hdf5/record_list.hpp"
#include "results/result_file.hpp"

namespace carom {

/// Streams the members of an ensemble to one HDF5 file, block by block and in order. The datasets of the columns are
/// created at their full size at the start, so memory use does not depend on the number of members. docs/ensembles.md
/// describes the file. Every function throws hdf5::Error if it cannot write.
class EnsembleWriter {
 public:
  /// Creates the file, which must not exist. The summary gets `note_bytes` of extra room.
  EnsembleWriter(const std::filesystem::path& path, const EnsembleLayout& layout, const SweepRecord& record,
                 std::size_t note_bytes);

  void write(const MemberBlock& block);

  [[nodiscard]] bool commit_is_due() const { return file_.commit_is_due(members_); }
  /// Flushes the members written so far, so that they stay readable if the process is killed.
  void commit();

  /// Adds the statistics and the summary, and marks the file complete.
  void finish(const std::string& summary);

  /// Estimates the size of the file in bytes, without the events.
  static double size_of(const EnsembleLayout& layout);

 private:
  void write_failures(const MemberBlock& block);

  const EnsembleLayout& layout_;
  ResultFile file_;
  std::optional<NamedArray> status_;
  std::vector<NamedArray> columns_;
  RecordList failures_;
  std::optional<RecordList> events_;
  std::optional<ReplicaStatistics> statistics_;
  std::int64_t members_ = 0;
};

}  // namespace carom
