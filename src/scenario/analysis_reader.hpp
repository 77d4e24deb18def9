#pragma once

#include <vector>

#include "analysis/analysis.hpp"
#include "scenario/setting.hpp"
#include "scenario/stage_reader.hpp"

namespace carom {

/// Reads [analysis], which runs in the `last` stage, and resolves its defaults. Throws InputError.
std::vector<AnalysisPlan> read_analyses(const Setting& root, const StartRecipe& recipe, const Stage& last);

}  // namespace carom
