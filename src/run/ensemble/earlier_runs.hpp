#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "results/output_file.hpp"
#include "results/run_parts.hpp"
#include "run/ensemble/member_folder.hpp"
#include "scenario/ensemble/sweep_growth.hpp"

namespace carom {

/// Reads what grow_sweep() needs to know of a stored part. Throws InputError.
StoredSweep read_stored_sweep(const RunPart& part, const EnsemblePlan& wanted);

/// The runs that have left the result of an ensemble and its segments. Each has all the points and replicas of the one
/// before, and at least its length. This class works out what follows from their order: where the members' files are,
/// and which members can go on from them.
class EarlierRuns {
 public:
  struct Run {
    RunPart part;
    /// The members that it was to run, whether it has committed them or not.
    NumberedMembers members;
    /// It is empty if the members differ in their ends, or end by stages.
    std::optional<double> t_end;
  };

  /// The `parts` must be an ensemble's. Throws InputError.
  EarlierRuns(const std::vector<RunPart>& parts, const EnsemblePlan& wanted);

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] std::optional<double> wanted_t_end() const { return wanted_t_end_; }

  /// Whether a run has the wanted length, so that its members can be copied.
  [[nodiscard]] bool has_wanted_length(const Run& run) const { return run.t_end == wanted_t_end_; }

  /// The run whose files are in the members' folder. Those of the runs after it wait in the folder of parts.
  [[nodiscard]] const Run& owner_of_files() const { return runs_[owner_]; }
  [[nodiscard]] bool files_are_waiting() const { return owner_ + 1 < runs_.size(); }

  /// Whether the wanted run would disturb the files in the members' folder, because it is longer than the run that owns
  /// them, or numbers its members otherwise.
  [[nodiscard]] bool files_must_wait(const MemberNumbering& numbering) const;

  /// How the members fare when `t_end` is raised.
  struct Prospects {
    /// The members whose own files keep a state from which they can go on.
    std::uint64_t going_on = 0;
    /// The members that have ended, and kept no such state.
    std::uint64_t starting_again = 0;
  };
  [[nodiscard]] Prospects prospects(const OutputFile& output) const;

 private:
  std::vector<Run> runs_;
  std::optional<double> wanted_t_end_;
  std::size_t owner_ = 0;
};

}  // namespace carom
