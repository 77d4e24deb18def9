#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace carom {

struct TrajectoryContents {
  std::int64_t particles = 0;
  std::int64_t dimensions = 0;
  /// Of the last committed frame.
  std::optional<double> time;
  std::vector<std::string> fields;
};

struct EnsembleContents {
  std::string model;
  /// The names of the datasets and groups at the root.
  std::vector<std::string> entries;
};

/// What a result file holds.
struct ResultContents {
  std::string creator_version;
  std::int64_t format_version = 0;
  bool complete = false;
  /// Frames, or members.
  std::int64_t committed = 0;
  std::int64_t planned = 0;
  std::string config;
  /// JSON, if the file is complete.
  std::string summary;
  std::variant<TrajectoryContents, EnsembleContents> details;
};

/// Works on a run that is in progress or was killed, too. Throws InputError if the file is not one that it can read.
ResultContents read_result_contents(const std::filesystem::path& path);

}  // namespace carom
