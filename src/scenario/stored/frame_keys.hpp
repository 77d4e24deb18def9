#pragma once

#include <filesystem>
#include <vector>

#include "analysis/analysis_kind.hpp"
#include "scenario/schema/value.hpp"

// The keys of `carom analyse` are those of a particle scenario that choose analyses or describe a file.
namespace carom {

/// Checks the keys, and returns them with their presets, and with the `file` as start.file. Throws InputError for a key
/// that only a run could obey, since ignoring it would suggest that it had an effect.
Value conform_frame_keys(Value tree, const std::filesystem::path& file);

/// The analyses that the conformed keys ask for. Throws InputError if there is none, or if one needs a running engine.
std::vector<const AnalysisKind*> analyses_asked_of_frames(const Setting& root);

}  // namespace carom
