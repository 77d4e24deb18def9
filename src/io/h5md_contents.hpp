#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace carom {

/// What a result file holds.
struct H5mdContents {
  std::string creator_version;
  std::int64_t format_version = 0;
  bool complete = false;
  std::int64_t particles = 0;
  std::int64_t dimensions = 0;
  std::int64_t frames_committed = 0;
  std::int64_t frames_planned = 0;
  /// Of the last committed frame.
  std::optional<double> time;
  std::vector<std::string> fields;
  std::string config;
  /// JSON, if the file is complete.
  std::string summary;
};

/// Works on a run that is in progress or was killed, too. Throws InputError if the file is not one that it can read.
H5mdContents read_h5md_contents(const std::filesystem::path& path);

}  // namespace carom
