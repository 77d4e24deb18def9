#pragma once

#include <filesystem>

#include "carom/run/run.hpp"

namespace carom::viewer {

/// Writes a result's page to `options.output`, or else to its name with `.html`. Throws InputError or RunError.
Report view_result(const std::filesystem::path& result, RunOptions options);

}  // namespace carom::viewer
