#include "hybrid/member_states.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace carom::hybrid {

MemberStates::MemberStates(const CompiledModel& model, const Integration& integration, const Members& members)
    : model_(model),
      integration_(integration),
      inputs_(members),
      symbols_(model.definition.symbols),
      before_event_(model.is_typed() ? 1 - 0x1p-50 : 1),
      states_(members.t_ends.size()),
      values_(size() * symbols_),
      outputs_(model.definition.outputs.size()) {
  const Model::Definition& definition = model.definition;
  const auto unknown = [](std::size_t columns, std::size_t length) {
    return Results::Columns(columns, std::vector(length, std::numeric_limits<double>::quiet_NaN()));
  };
  results_ = {.status = std::vector(size(), MemberStatus::not_run),
              .times = std::vector(size(), 0.0),
              .outputs = unknown(definition.outputs.size(), size()),
              .figures = unknown(definition.figures.size(), size()),
              .event_counts = Results::Columns(definition.event_kinds.size(), std::vector(size(), 0.0)),
              .first_times = unknown(definition.event_kinds.size(), size()),
              .frames = unknown(definition.outputs.size(), size() * integration.frame_times.size())};
  if (integration.keep_events) results_.events.resize(size());
}

bool MemberStates::set_parameters(std::size_t index) {
  const Model::Definition& definition = model_.definition;
  const std::size_t count = definition.parameters.size();
  model_.set_parameters(inputs_.parameters.subspan(index * count, count), values(index));
  const State state(values(index), {0});
  const auto in_range = [&](const ParameterDefinition& parameter) {
    return admits(parameter.range, values(index)[parameter.symbol]);
  };
  if (!(t_end(index) >= 0) || !std::ranges::all_of(definition.parameters, in_range) ||
      model_.unmet_requirement(state)) {
    return fail(index, MemberStatus::invalid_parameters);
  }
  for (std::size_t figure = 0; figure < definition.figures.size(); ++figure) {
    results_.figures[figure][index] = definition.figures[figure].value(state);
  }
  return true;
}

[[gnu::noinline]] void MemberStates::keep_event(std::size_t index, std::size_t kind) {
  results_.events[index].push_back({states_[index].time, kind});
}

void MemberStates::record_frame(std::size_t index, Dynamics& dynamics) {
  MemberState& member = states_[index];
  dynamics.compute_outputs(frame_values_, member.mode, integration_.frame_times[member.next_frame], outputs_);
  const std::size_t cell = index * integration_.frame_times.size() + member.next_frame++;
  for (std::size_t output = 0; output < outputs_.size(); ++output) results_.frames[output][cell] = outputs_[output];
}

std::span<const double> MemberStates::record_outputs(std::size_t index, Dynamics& dynamics) {
  dynamics.compute_outputs(values(index), states_[index].mode, states_[index].time, outputs_);
  for (std::size_t output = 0; output < outputs_.size(); ++output) results_.outputs[output][index] = outputs_[output];
  return outputs_;
}

bool MemberStates::finish(std::size_t index, Dynamics& dynamics) {
  const double time = states_[index].time;
  if (!integration_.frame_times.empty()) {
    record_frames(index, std::nextafter(time, HUGE_VAL) / (before_event_ * before_event_), dynamics,
                  [](std::span<double> /*values*/, double /*time*/) {});
  }
  results_.status[index] = MemberStatus::done;
  results_.times[index] = time;
  return false;
}

bool MemberStates::fail(std::size_t index, MemberStatus status, std::string_view reason) {
  results_.status[index] = status;
  results_.times[index] = states_[index].time;
  if (!reason.empty()) results_.reasons[index] = reason;
  for (std::vector<double>& output : results_.outputs) output[index] = std::numeric_limits<double>::quiet_NaN();
  return false;
}

Results MemberStates::take_results() {
  if (size() == 1) results_.last_state = {states_[0].mode, states_[0].time, std::move(values_)};
  return std::move(results_);
}

}  // namespace carom::hybrid
