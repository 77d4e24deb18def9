#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "carom/core/export.hpp"
#include "carom/particles/simulation.hpp"
#include "carom/run/shard.hpp"
#include "carom/scenario/scenario.hpp"

// The commands `carom run`, `check`, `analyse`, `merge` and `info`, as functions for any front end. Call them from one
// thread at a time.
namespace carom {

/// What a command answers, both as a JSON object for programs and as text for people. docs/commands.md lists the keys
/// of each JSON object.
struct Report {
  std::string json;
  std::string text;
  /// How many members of an ensemble failed; a single run of a hybrid model counts as one member. If any did, the
  /// command line ends with status 1.
  std::int64_t failed_members = 0;
  /// Whether the run stopped early and can be resumed. The command line then ends with status 75.
  bool stopped = false;
};

/// How far a run has got, as reported to RunOptions::on_progress.
struct Progress {
  /// The simulated time so far, and the time at which the run will end.
  double time = 0;
  double t_end = 0;
  /// The number of pair collisions so far.
  std::int64_t collisions = 0;
  /// The wall-clock time since the set-up ended.
  double seconds = 0;
  /// A hybrid model or an ensemble reports these two instead of `time`, `t_end` and `collisions`. A member that is
  /// under way may count as a fraction.
  double members_done = 0;
  std::int64_t members = 0;
  /// What those two count. It is "frames" for analyse().
  std::string_view unit = "members";
};

/// Where a result goes, and how the run is carried out and watched. What is simulated is in the Scenario alone.
struct RunOptions {
  /// The result file. An empty path chooses a free name in the working directory.
  std::filesystem::path output;
  /// Whether an existing `output` may be replaced.
  bool force = false;
  Execution execution;
  /// Called at the start, often during the run, and at the end. An ensemble calls it from any of its threads, but never
  /// from two at once.
  std::function<void(const Progress&)> on_progress;
  /// Receives remarks on things that are not errors but may be unexpected, such as an ignored column.
  std::function<void(const std::string&)> on_note;

  /// Whether to go on with the run in `output`, or to extend it. If there is no such file, the run starts afresh; if
  /// the run there is complete, nothing is done.
  bool resume = false;
  /// The part of an ensemble to run. The default is all of it.
  Shard shard;
  /// The run stops after so many seconds of wall-clock time, or once `should_stop` returns true, and can then be
  /// resumed. `should_stop` is called often, and from any thread.
  double max_seconds = std::numeric_limits<double>::infinity();
  std::function<bool()> should_stop;

  /// Called often while the particles of a single system are being placed, with the name of the task and the share of
  /// it that is done.
  std::function<void(std::string_view task, double share)> on_set_up;
};

/// Runs a scenario and writes its result. Bad input throws InputError before any file is touched. A later fault throws
/// RunError, and the frames or members that were committed by then can still be read. A member that fails is counted in
/// the Report, and throws nothing.
CAROM_API Report run(const Scenario& scenario, const RunOptions& options = {});

/// Makes every check that run() would, which includes placing the particles, and estimates the memory and the size of
/// the output. Throws InputError.
CAROM_API Report check(const Scenario& scenario, const RunOptions& options = {});

/// Runs analyses on the frames of a stored trajectory, in any format that start.file may have, and writes their results
/// to `options.output`. The `keys` ask for the analyses, as in `Scenario::parse("[analysis.rdf]")`, and may describe
/// what the file leaves open. `frames` chooses as `--frames` does; an empty text takes all. Throws InputError, or
/// RunError if it is stopped or cannot write. In either case no file has been changed.
CAROM_API Report analyse(const std::filesystem::path& file, const Scenario& keys, std::string_view frames = {},
                         const RunOptions& options = {});

/// Joins an ensemble's shards, or one run's segments, into `options.output`. Throws InputError or RunError.
CAROM_API Report merge(std::span<const std::filesystem::path> results, const RunOptions& options);

/// Says what a result holds, and whether it is complete. Throws InputError.
CAROM_API Report info(const std::filesystem::path& result);

}  // namespace carom
