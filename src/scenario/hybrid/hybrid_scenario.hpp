#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "equations/typed_model.hpp"
#include "hybrid/integrator.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// The model of a scenario that is not of particles, and the values that the scenario gives it.
struct HybridScenario {
  std::shared_ptr<const hybrid::CompiledModel> model;
  /// One for each of the model's parameters. For a choice, it is the label's index.
  std::vector<double> parameters;
  /// It has the tolerance and the limits.
  hybrid::Integration integration;
  /// The seed that the scenario's member has if it is the only one.
  std::uint64_t seed = 0;
};

/// Whether this program can run the hybrid model of that name. A result may come from a user's own program.
bool is_known_hybrid_model(std::string_view name);

/// Reads a conformed scenario. If the model is a typed one, `drawing` is as for read_typed_model(). Throws InputError.
HybridScenario read_hybrid_scenario(const Setting& root, equations::Drawing* drawing = nullptr);

/// The path of the key that sets a parameter, such as "parameters.g" or "state.y".
std::string key_path_of(const hybrid::ParameterDefinition& parameter);

}  // namespace carom
