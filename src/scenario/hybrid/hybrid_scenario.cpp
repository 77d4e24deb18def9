#include "scenario/hybrid/hybrid_scenario.hpp"

#include "ensemble/sampling.hpp"
#include "models/registry.hpp"

namespace carom {

bool is_known_hybrid_model(std::string_view name) {
  return name == equations::typed_model_name || hybrid::find_model(name) != nullptr;
}

HybridScenario read_hybrid_scenario(const Setting& root, equations::Drawing* drawing) {
  HybridScenario scenario{
      .integration = {root["tolerance"].real(), root["max_events"].integer(), root["max_steps"].integer()},
      .seed = member_seed(static_cast<std::uint64_t>(root["seed"].integer()), 0, 0)};
  // The registry keeps its models for ever, so the pointer to one of those owns nothing.
  const hybrid::CompiledModel* const registered = hybrid::find_model(root["model"].text());
  scenario.model = registered != nullptr
                       ? std::shared_ptr<const hybrid::CompiledModel>(std::shared_ptr<void>(), registered)
                       : equations::read_typed_model(root, drawing);
  for (const hybrid::ParameterDefinition& parameter : scenario.model->definition.parameters) {
    scenario.parameters.push_back(registered != nullptr ? root["parameters"][parameter.name].number(parameter.labels)
                                                        : parameter.preset);
  }
  return scenario;
}

std::string key_path_of(const hybrid::ParameterDefinition& parameter) {
  return parameter.name.starts_with(equations::start_prefix) ? parameter.name : "parameters." + parameter.name;
}

}  // namespace carom
