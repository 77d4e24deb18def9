#pragma once

#include <string>

#include "carom/scenario/scenario.hpp"
#include "scenario/frame_plan.hpp"
#include "scenario/start_reader.hpp"

namespace carom {

/// A particle scenario that has been checked, as far as that is possible without placing the particles.
struct ParticleScenario {
  double t_end;
  double measure_from;
  Start start;
  FramePlan frames;
  /// As TOML, with the overrides and the defaults: running it gives the same result.
  std::string resolved;
};

/// Throws InputError.
ParticleScenario read_particle_scenario(const Scenario& scenario);

}  // namespace carom
