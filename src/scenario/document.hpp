#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "carom/scenario/scenario.hpp"
#include "scenario/value.hpp"

namespace carom {

/// A scenario as written and overridden, before any check.
struct Scenario::Document {
  /// For the default output file.
  std::string name;
  /// Where it was read from.
  std::optional<std::filesystem::path> file;
  Value root;
};

}  // namespace carom
