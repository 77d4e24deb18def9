#pragma once

#include <span>

#include "analysis/analysis_kind.hpp"
#include "scenario/particles/stage_reader.hpp"

namespace carom {

/// Tells the `context` of the last of the `stages` what flows in that stage, and what the stages so far have done to
/// the room and the number of particles.
void add_flow(const StartRecipe& recipe, std::span<const Stage> stages, AnalysisContext& context);

}  // namespace carom
