#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "results/ensemble/ensemble_writer.hpp"
#include "run/ensemble/ensemble_job.hpp"
#include "run/ensemble/ensemble_summary.hpp"
#include "run/ensemble/point_table.hpp"

namespace carom {

/// Writes an ensemble's result, and gathers its summary on the way. Blocks must be written in the order of their
/// members, so that the file does not depend on which finished first. Any thread may report the progress of a block
/// that is under way. Every function throws hdf5::Error or RunError.
class EnsembleRecorder {
 public:
  /// A resumed run writes all members anew, into a segment. The segment replaces an unfinished result of the same
  /// length once it has caught up with it, unless the members' files must be renumbered. It replaces any other result
  /// only once it is complete.
  EnsembleRecorder(const EnsembleJob& job, const RunOptions& options);
  EnsembleRecorder(const EnsembleRecorder&) = delete;
  EnsembleRecorder& operator=(const EnsembleRecorder&) = delete;
  ~EnsembleRecorder();

  [[nodiscard]] const EnsembleSummary& summary() const { return summary_; }
  [[nodiscard]] const PointTable& table() const { return table_; }
  [[nodiscard]] double seconds() const { return running_.seconds(); }
  [[nodiscard]] std::uint64_t written() const { return written_; }

  /// Makes add_progress() throw from now on, which ends the members that are under way.
  void give_up() { given_up_ = true; }

  void add_progress(double members);
  void write(const MemberBlock& block, std::uint64_t hash);
  void commit();
  /// Makes the new file the result. Returns the notes on that.
  std::vector<std::string> finish();

 private:
  void commit_if_due();
  /// Removes or replaces the earlier files whose members all come before `end`.
  void retire_files(std::uint64_t end);
  void report(double members_done);

  const EnsembleJob& job_;
  const RunOptions& options_;
  EnsembleSummary summary_;
  PointTable table_;
  std::optional<EnsembleWriter> writer_;
  /// The path of the segment that is being written. It is empty once that file has become the result.
  std::filesystem::path segment_;
  std::vector<EnsembleJob::Earlier> earlier_;
  /// Whether a member has failed that the shorter result holds finished.
  bool has_lost_members_ = false;
  std::uint64_t written_ = 0;
  std::uint64_t committed_ = 0;
  Stopwatch running_;
  Progress progress_;
  std::atomic<double> members_done_ = 0;
  std::atomic<double> next_news_ = 0;
  std::atomic<bool> given_up_ = false;
};

}  // namespace carom
