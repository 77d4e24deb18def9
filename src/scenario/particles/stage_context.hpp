#pragma once

#include <cstddef>
#include <span>

#include "analysis/analysis_kind.hpp"
#include "particles/state/geometry.hpp"
#include "scenario/particles/stage_reader.hpp"

namespace carom {

inline bool permits_sleep(const Stage& stage) {
  return lets_balls_sleep(stage.gravity, stage.conditions, stage.growth.rate != 0);
}

/// What an analysis is told about the stage with this `index`, as far as that can be known before any particle is
/// placed. The interval and the number of samples are left to be set. The context refers to the `recipe`.
AnalysisContext context_of_stage(const StartRecipe& recipe, std::span<const Stage> stages, std::size_t index);

}  // namespace carom
