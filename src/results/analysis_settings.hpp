#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "scenario/schema/value.hpp"

// What a result's scenario says about its analyses. Nothing is checked here: a value of the wrong type is ignored, and
// no start file is opened, so these functions also serve a result that has been moved away from its inputs.
namespace carom {

/// How the analysis of one kind was asked for, in the last stage in which it runs.
struct AnalysisSettings {
  std::size_t stage = 0;
  /// Its keys that hold a number, with paths that start inside its table.
  std::map<std::string, double> numbers;
};

/// Returns nothing if the scenario does not ask for this kind of analysis.
std::optional<AnalysisSettings> settings_of_analysis(const Value& scenario, std::string_view kind);

/// The index of the scenario's last stage.
std::size_t last_stage_of(const Value& scenario);

}  // namespace carom
