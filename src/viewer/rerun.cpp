#include "viewer/rerun.hpp"

#include <algorithm>

namespace carom::viewer {

std::vector<double> parameter_values(const hybrid::CompiledModel& model, const Setting& root) {
  std::vector<double> values;
  for (const hybrid::ParameterDefinition& parameter : model.definition.parameters) {
    const Setting setting = root["parameters"][parameter.name];
    if (parameter.labels.empty()) {
      values.push_back(parameter.range.whole ? static_cast<double>(setting.integer()) : setting.real());
    } else {
      values.push_back(std::ranges::find(parameter.labels, setting.text()) - parameter.labels.begin());
    }
  }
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
