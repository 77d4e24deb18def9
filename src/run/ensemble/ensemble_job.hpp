#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "results/output_file.hpp"
#include "results/run_parts.hpp"
#include "run/ensemble/earlier_runs.hpp"
#include "run/ensemble/member_work.hpp"
#include "run/notes.hpp"

namespace carom {

/// All that is settled before an ensemble begins: the scenario has been read, there is room for it in memory and on the
/// disk, and what earlier runs have left has been found. Running, checking and merging all start from one of these.
struct EnsembleJob {
  /// If `shards` are given, in their order, the job only joins them. Unless it `claims` the output, it touches no file.
  /// Throws InputError.
  EnsembleJob(const Scenario::Document& document, const RunOptions& options, bool claims,
              std::span<const RunPart> shards = {});

  /// An older file of this result. It is no longer needed once the new file has committed the members before `end`.
  struct Earlier {
    std::filesystem::path path;
    std::uint64_t end;
  };

  OutputFile output;
  NoteTeller notes;
  int threads;
  std::optional<EnsemblePlan> plan;
  std::unique_ptr<MemberSource> source;
  /// The layout of the result. It is the source's, with the columns widened where stored members need more room.
  EnsembleLayout layout;
  MemberWork work;
  std::vector<Earlier> earlier;
  /// The members of the result, if the run is to replace them by longer ones.
  StoredMembers shorter;
  /// The stored result, if that already holds every member that is asked for.
  std::optional<RunPart> finished;
  double output_bytes = 0;
  double memory_bytes = 0;

  /// Whether a run that went on from the result has left a segment.
  [[nodiscard]] bool has_segments() const { return earlier_runs_ && earlier_runs_->runs().size() > 1; }

  /// Makes the temporary file the result or, in a resumed run, a segment, and prepares the folder for the members'
  /// files. Returns the segment's path, or an empty one. Throws RunError.
  [[nodiscard]] std::filesystem::path begin_output() const;

  /// Makes a complete segment the result, with its members' files.
  void take_over(const std::filesystem::path& segment) const;

 private:
  void read(const Scenario::Document& document, const RunOptions& options, const SweepHistory& history);
  void resume(Scenario::Document document, const RunOptions& options, bool claims);
  /// Takes over the members and the files of the earlier runs, once the grown sweep has been read.
  void build_on(const EarlierRuns& runs);

  std::optional<EarlierRuns> earlier_runs_;
  bool has_member_files_ = false;
  /// The number of members whose own files need new room on the disk.
  std::uint64_t new_files_ = 0;
};

}  // namespace carom
