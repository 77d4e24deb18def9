#pragma once

#include <cstddef>
#include <span>

#include "analysis/analysis_kind.hpp"
#include "scenario/particles/stage_reader.hpp"

namespace carom {

/// Whether balls could fall asleep if sleep were on. That takes gravity, and neither a thermostat nor a growth.
inline bool permits_sleep(const Vec3& gravity, const Conditions& conditions, bool radii_grow) {
  return gravity != Vec3{} && conditions.thermostat.kind == Thermostat::Kind::none && !radii_grow;
}
inline bool permits_sleep(const Stage& stage) {
  return permits_sleep(stage.gravity, stage.conditions, stage.growth.rate != 0);
}

/// What an analysis is told about the stage with this `index`, as far as that can be known before any particle is
/// placed. The interval and the number of samples are left to be set. The context refers to the `recipe`.
AnalysisContext context_of_stage(const StartRecipe& recipe, std::span<const Stage> stages, std::size_t index);

}  // namespace carom
