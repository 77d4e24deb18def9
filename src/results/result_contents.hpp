#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "carom/run/shard.hpp"
#include "core/defaults.hpp"

namespace carom {

/// A number of rows for each of the three time series that a particle run writes.
struct RowCounts {
  std::int64_t frames = 0;
  std::int64_t track = 0;
  std::int64_t events = 0;
};

/// The part of a header that only the H5MD file of a particle run has.
struct TrajectoryContents {
  /// The number of particles in the last committed frame, and the number that each frame has room for. They differ only
  /// if sinks or sources can change the number.
  std::int64_t particles = 0;
  std::int64_t slots = 0;
  bool changes_number = false;
  std::int64_t dimensions = 0;
  /// The time of the last committed frame, if there is one.
  std::optional<double> time;
  std::vector<std::string> fields;
  /// Whether the particles can turn, even if the frames do not hold their spins.
  bool has_spin = false;
};

/// The part of a header that only the file of an ensemble or a hybrid model has.
struct EnsembleContents {
  std::string model;
  /// The names of the datasets and groups at the root.
  std::vector<std::string> entries;
  Shard shard;
  /// The number of replicas in the whole ensemble, even if this file is a shard.
  std::uint64_t replicas = 1;
};

/// The header of one result file: what it holds, and how far its run has got. It contains no bulk data, so it is cheap
/// to read. Commands that inspect, resume or merge results decide from it what to do.
struct ResultContents {
  std::string creator_version;
  std::int64_t format_version = 0;
  bool complete = false;
  /// The numbers of committed and planned frames for a particle run, or of members for an ensemble.
  std::int64_t committed = 0;
  std::int64_t planned = 0;
  /// For a particle run, `first_rows` counts the rows that precede this segment, and `rows` those that are committed in
  /// it.
  RowCounts first_rows;
  RowCounts rows;
  /// The resolved scenario, as TOML.
  std::string config;
  /// A hash of the data that came from the start file or the table of members.
  std::uint64_t input_hash = 0;
  /// Identifies a particle run. All its segments have the same value.
  std::uint64_t scenario_hash = 0;
  /// The run's summary as JSON. It is empty unless the file is complete.
  std::string summary;
  std::variant<TrajectoryContents, EnsembleContents> details;

  [[nodiscard]] Defaults defaults() const { return format_version == 1 ? Defaults::of_format_1 : Defaults::current; }
};

/// Reads the header of a result, even of a run that is in progress or was killed. Throws InputError if the file is not
/// a result that this release can read.
ResultContents read_result_contents(const std::filesystem::path& path);

/// What the header of a particle run would say if the file had committed only so many `frames`.
TrajectoryContents read_trajectory_contents(const std::filesystem::path& path, std::int64_t frames);

}  // namespace carom
