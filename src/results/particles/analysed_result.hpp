#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis_result.hpp"
#include "carom/particles/system.hpp"

namespace carom {

/// What `carom analyse` stores. Its file is laid out as that of a complete run with a single frame, the last that was
/// analysed, so that whatever opens results opens it too.
struct AnalysedResult {
  Box box;
  Bounds walls;
  double time = 0;
  std::span<const Particle> particles;
  bool has_velocities = false;
  std::vector<std::string> species_names;
  std::span<const AnalysisResult> analyses;
  /// The resolved keys as TOML, and the summary as JSON.
  std::string config;
  std::string summary;
};

/// The file must not exist. Call it under an hdf5::Lock. Throws hdf5::Error.
void write_analysed_result(const std::filesystem::path& path, const AnalysedResult& result);

}  // namespace carom
