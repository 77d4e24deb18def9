#pragma once

#include <span>

#include "particles/start/recipe.hpp"
#include "scenario/particles/stage_reader.hpp"

namespace carom {

/// A guess at the most particles that the system will hold at one time, by the end of these stages. It serves to plan
/// the memory and the output. Without sources it is exact.
double likely_most_particles(const StartRecipe& recipe, std::span<const Stage> stages);

/// The rough size of one of a stage's frames, in bytes.
double likely_frame_bytes(const StartRecipe& recipe, const Stage& stage);

}  // namespace carom
