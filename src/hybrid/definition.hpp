#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "carom/hybrid/model.hpp"

namespace carom::hybrid {

struct ParameterDefinition {
  std::string name;
  std::size_t symbol = 0;
  double preset = 0;
  Range range;
  /// Of a choice.
  std::vector<std::string> labels;
  std::string help;
};

struct Requirement {
  std::size_t blamed_symbol = 0;
  std::function<std::string(const State&)> advice;
};

struct Flow {
  std::size_t symbol = 0;
  Expr rate;
};

struct ModeDefinition {
  /// Among the model's labels.
  std::size_t label = 0;
  std::vector<Flow> flows;
};

struct GuardDefinition {
  Mode mode{};
  Expr gap;
  Model::Reset reset;
};

struct OutputDefinition {
  std::string name;
  Model::Formula value;
  bool is_integer = false;
  /// If there are any, the value is an index into them.
  std::vector<std::string> labels;
};

/// All that has been declared of a model.
struct Model::Definition {
  std::string name;
  /// Parameters and variables are numbered together.
  std::size_t symbols = 0;
  std::vector<ParameterDefinition> parameters;
  std::vector<Requirement> requirements;
  std::vector<std::string> event_kinds;
  std::vector<std::string> mode_labels;
  std::vector<ModeDefinition> modes;
  std::vector<GuardDefinition> guards;
  Reset start;
  std::vector<OutputDefinition> outputs;
  std::vector<OutputDefinition> figures;
};

inline bool admits(const Range& range, double value) {
  const bool above = range.excludes_lowest ? value > range.lowest : value >= range.lowest;
  const bool below = range.excludes_highest ? value < range.highest : value <= range.highest;
  return above && below && std::isfinite(value) && (!range.whole || value == std::floor(value));
}

}  // namespace carom::hybrid
