#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "particles/start/recipe.hpp"
#include "scenario/setting.hpp"

namespace carom {

struct Start {
  StartRecipe recipe;
  std::optional<std::filesystem::path> file;
  /// What the user may not expect.
  std::vector<std::string> notes;
};

/// Reads [box], [[species]], [start] and the start file, which is relative to `folder`. Throws InputError.
Start read_start(const Setting& root, const std::filesystem::path& folder);

}  // namespace carom
