#pragma once

#include <filesystem>
#include <string>

#include "io/h5md_layout.hpp"
#include "scenario/frame_plan.hpp"
#include "scenario/start_reader.hpp"

namespace carom {

/// A particle scenario that has been checked, as far as that is possible without placing the particles.
struct ParticleScenario {
  double t_end;
  double measure_from;
  Start start;
  FrameFields fields;
  FramePlan frames;
  /// As TOML, with the overrides and the defaults: running it gives the same result.
  std::string resolved;
};

/// File paths in the `tree` are relative to `folder`. Throws InputError.
ParticleScenario read_particle_scenario(Value tree, const std::filesystem::path& folder);

}  // namespace carom
