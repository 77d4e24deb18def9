#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "carom/particles/execution.hpp"
#include "ensemble/layout.hpp"
#include "scenario/ensemble/ensemble_plan.hpp"

namespace carom {

/// How an ensemble is best cut into blocks of members, and what it needs of the machine.
struct Workload {
  std::size_t block_size = 1;
  /// How many blocks run at a time, and how many may wait for their turn to be written.
  int concurrency = 1;
  std::size_t in_flight = 1;
  double memory_bytes = 0;
  /// The total size of the members' own files, or zero if they have none.
  double member_file_bytes = 0;
  /// The files that the members read, which the output must not replace.
  std::vector<std::filesystem::path> inputs;
};

/// The members that a MemberSource is to run in one call, and what they need to know of the run around them.
struct BlockRequest {
  MemberRange members;
  std::filesystem::path member_folder;
  /// Whether that is the waiting folder, in which the files are not named by their members' numbers.
  bool files_wait = false;
  std::filesystem::path checkpoint_folder;
  /// Whether an earlier run may have left checkpoints of these members.
  bool resumes = false;
  /// It is told of the progress since its last call, counted in members. An exception from it ends the block.
  std::function<void(double)> on_progress;
  std::function<bool()> should_stop;
  /// If this is set, it is told at once of a remark that should not wait for the end. It may be told more than once.
  std::function<void(const std::string&)> on_note;
};

/// Runs the members of one kind of model, and describes the columns that they fill. Everything else about an ensemble
/// (order, files, resuming, shards and ranks) is the same for particles and hybrid models, and goes through this class.
class MemberSource {
 public:
  MemberSource() = default;
  MemberSource(const MemberSource&) = delete;
  MemberSource& operator=(const MemberSource&) = delete;
  virtual ~MemberSource() = default;

  /// Many threads call this at once. If it is stopped, it returns only the first members, as far as they have all
  /// ended, or nothing.
  [[nodiscard]] virtual std::optional<MemberBlock> run(const BlockRequest& request) const = 0;

  /// Removes the checkpoints of members that have been committed.
  virtual void forget(const MemberRange& /*members*/, const std::filesystem::path& /*checkpoint_folder*/) const {}

  /// Fills in what is known of stored members whose file lacks a column, because their sweep had no use for it then.
  virtual void complete_stored(MemberBlock& /*block*/) const {}

  EnsembleLayout layout;
  Workload workload;
  /// The summary of a single member lists these apart: the columns that depend on its parameters alone, and its kinds
  /// of event.
  std::vector<std::string> figures;
  std::vector<std::string> event_kinds;
  /// The columns that the summary of a small grid shows.
  std::vector<std::string> headlines;
  /// Remarks on what the user may not expect.
  std::vector<std::string> notes;

  /// A value that some members may lack. A note in the summary counts those that have none in `column`, although they
  /// have one in `beside`.
  struct Gap {
    std::string column;
    std::string beside;
    /// This text follows "3 of the 8 members have".
    std::string meaning;
  };
  std::vector<Gap> gaps;

  /// A note that the summary has if it `applies` to any member. The test is given the member's values of the `columns`.
  struct Caveat {
    std::string note;
    std::vector<std::string> columns;
    std::function<bool(std::span<const double>)> applies;
  };
  std::vector<Caveat> caveats;
};

/// These throw InputError if a fault is common to all members. The plan must outlive the source.
std::unique_ptr<MemberSource> hybrid_members(const EnsemblePlan& plan, int threads);
std::unique_ptr<MemberSource> particle_members(const EnsemblePlan& plan, const std::filesystem::path& folder,
                                               const Execution& execution);

/// Calls whichever of those two the plan's model needs.
std::unique_ptr<MemberSource> members_of(const EnsemblePlan& plan, const std::filesystem::path& folder,
                                         const Execution& execution);

/// The `layout.config` that the source would have, without the cost of reading and placing particle members.
std::string config_of_members(const EnsemblePlan& plan, const std::filesystem::path& folder);
std::string particle_members_config(const EnsemblePlan& plan, const std::filesystem::path& folder);

}  // namespace carom
