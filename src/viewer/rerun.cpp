#include "viewer/rerun.hpp"

#include <algorithm>

namespace carom::viewer {

std::vector<double> parameter_values(const hybrid::CompiledModel& model, const Setting& root) {
  const auto& parameters = model.definition.parameters;
  std::vector<double> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), [&](const hybrid::ParameterDefinition& parameter) {
    return root["parameters"][parameter.name].number(parameter.labels);
  });
  return values;
}

hybrid::Results::Columns outputs_at(std::span<const double> times, const hybrid::CompiledModel& model,
                                    std::span<const double> parameters, hybrid::Integration integration, double t_end) {
  if (times.empty()) return hybrid::Results::Columns(model.definition.outputs.size());
  integration.frame_times = times;
  integration.keep_events = false;
  return hybrid::integrate(model, integration, {{&t_end, 1}, parameters}).frames;
}

}  // namespace carom::viewer
