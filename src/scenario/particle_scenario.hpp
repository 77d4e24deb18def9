#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "scenario/stage_reader.hpp"
#include "scenario/start_reader.hpp"

namespace carom {

/// A particle scenario that has been checked, as far as that is possible without placing the particles.
struct ParticleScenario {
  /// With the first stage's gravity and conditions.
  Start start;
  /// At least one.
  std::vector<Stage> stages;
  std::vector<AnalysisPlan> analyses;
  /// As TOML, with the overrides and the defaults: running it gives the same result.
  std::string resolved;
};

/// File paths in the `tree` are relative to `folder`. Throws InputError.
ParticleScenario read_particle_scenario(Value tree, const std::filesystem::path& folder);

}  // namespace carom
