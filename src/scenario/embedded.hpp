#pragma once

#include <span>
#include <string_view>

namespace carom {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// The files of data/scenarios, by name. The build generates the definition.
std::span<const EmbeddedFile> embedded_scenarios();

}  // namespace carom
