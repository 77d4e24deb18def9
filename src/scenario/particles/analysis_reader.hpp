#pragma once

#include <span>
#include <vector>

#include "analysis/analysis_plan.hpp"
#include "scenario/particles/stage_reader.hpp"
#include "scenario/schema/keys.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// The keys of [analysis]: its own, and those of every analysis in the list.
std::vector<Key> analysis_keys();

/// Reads [analysis] and the analyses that stages set, and resolves the defaults of the former. Throws InputError.
std::vector<AnalysisPlan> read_analyses(const Setting& root, Keys keys, const StartRecipe& recipe,
                                        std::span<const Stage> stages);

}  // namespace carom
