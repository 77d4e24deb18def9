#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "carom/core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "hybrid/integrator.hpp"
#include "live/live_model.hpp"
#include "scenario/hybrid/hybrid_scenario.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/setting.hpp"
#include "viewer/rerun.hpp"

namespace carom::live {
namespace {

/// The longest time, in seconds of watching, between two rows of the trajectory that the page plots.
constexpr double sample_interval = 0.01;

Value conformed(Value root, Keys keys) {
  conform(root, keys);
  return root;
}

/// A hybrid model under sliders. Its motion is cut into legs, each a new run that starts where the last one stood. A
/// typed model goes on from a snapshot. One that is written in C++ can start only from its parameters, so there every
/// output `NAME` becomes the value of the parameter `NAME0`, and the leg's time starts at zero.
class LiveHybrid final : public LiveModel {
 public:
  explicit LiveHybrid(const Scenario::Document& document)
      : keys_(keys_of(document.root)),
        root_(conformed(document.root, keys_)),
        scenario_(read_hybrid_scenario({root_, ""}, &drawing_)),
        model_(*scenario_.model),
        settings_(scenario_.parameters) {
    const Setting root(root_, "");
    if (const auto fault = model_.unmet_requirement(settings_))
      root["parameters"][parameters()[fault->parameter].name].refuse(fault->advice);
    t_end_ = root["t_end"].real();
    integration_.tolerance = root["tolerance"].real();
    restart();
  }

  void describe(Json& data) const override {
    Json trajectory{{{"name", "time"}, {"labels", Json::array()}, {"values", Json::array()}}};
    for (const hybrid::OutputDefinition& output : model_.definition.outputs) {
      trajectory.push_back({{"name", output.name},
                            {"labels", output.labels},
                            {"isWhole", output.is_integer},
                            {"values", Json::array()}});
    }
    Json events = trajectory;
    events.push_back({{"name", "kind"}, {"labels", model_.definition.event_kinds}, {"values", Json::array()}});
    data.update({{"kind", "hybrid"}, {"course", trajectory}, {"events", events}, {"parameters", Json::object()}});
    data["summary"] = {{"t_end", t_end_}};
    if (model_.is_typed()) data["drawing"] = viewer::drawing_json(drawing_);
  }

  Json step(double seconds) override {
    const double from = time_ - leg_start_;
    std::vector<double> times(std::max(static_cast<std::size_t>(std::ceil(seconds / sample_interval)), std::size_t{1}));
    for (std::size_t row = 0; row < times.size(); ++row)
      times[row] = from + pace() * seconds * static_cast<double>(row + 1) / static_cast<double>(times.size());
    if (has_stopped_) return {{"rows", Json::array()}, {"events", Json::array()}, {"sliders", sliders()}};
    const Stopwatch watch;
    hybrid::Results results = run_leg(times);
    // After a transition with `stop`, the picture holds the last state.
    has_stopped_ = results.times.front() < times.back();
    for (std::size_t row = 0; has_stopped_ && row < times.size(); ++row) {
      if (times[row] <= results.times.front()) continue;
      for (std::size_t output = 0; output < results.frames.size(); ++output) {
        results.frames[output][row] = results.outputs[output].front();
      }
    }

    Json state{{"rows", rows_at(times, results.frames)},
               {"events", event_rows(results.events.front(), from, times.back())},
               {"sliders", sliders()}};
    time_ = leg_start_ + times.back();
    outputs_.resize(results.outputs.size());
    std::ranges::transform(results.outputs, outputs_.begin(), [](const auto& members) { return members.front(); });
    if (model_.is_typed()) snapshot_ = std::move(results.last_state);
    // Each step integrates the leg again from its start, so a new leg begins once that takes noticeable time.
    if ((model_.is_typed() || watch.seconds() > 0.004) && !model_.unmet_requirement(starting_here(settings_)))
      begin_leg();
    return state;
  }

  void set(const std::string& slider, double value) override {
    const auto parameter = std::ranges::find(parameters(), slider, &hybrid::ParameterDefinition::name);
    if (parameter == parameters().end()) throw InputError(fmt::format("there is no slider {}", quote(slider)));
    const bool is_choice = !parameter->labels.empty();
    if (!hybrid::admits(parameter->range, value)) {
      throw InputError(fmt::format("{} is {}; use {}{}", slider, value, is_choice ? "the index, from 0, of " : "",
                                   find_key(keys_, key_path_of(*parameter))->expectation()));
    }
    std::vector<double> changed = settings_;
    changed[parameter - parameters().begin()] = value;
    if (const auto fault = model_.unmet_requirement(changed)) {
      const std::size_t blamed = fault->parameter;
      throw InputError(
          fmt::format("{}{} is {}; {}",
                      parameters()[blamed].name == slider ? "" : fmt::format("{} cannot be {} while ", slider, value),
                      parameters()[blamed].name, changed[blamed], fault->advice));
    }
    const bool is_of_start = restarts(static_cast<std::size_t>(parameter - parameters().begin()));
    if (!is_of_start && model_.unmet_requirement(starting_here(changed))) {
      throw InputError(fmt::format(
          "{} cannot be {} now, because the ball is in the way; change it while the ball is higher, or after a restart",
          slider, value));
    }
    settings_ = std::move(changed);
    is_of_start ? restart() : begin_leg();
  }

  void restart() override {
    time_ = 0;
    outputs_.clear();
    snapshot_.reset();
    has_stopped_ = false;
    begin_leg();
  }

  [[nodiscard]] std::string scenario() const override {
    Value root = root_;
    for (std::size_t index = 0; const hybrid::ParameterDefinition& parameter : parameters()) {
      const double value = settings_[index++];
      decltype(Value::data) written = value;
      if (parameter.range.whole) written = static_cast<std::int64_t>(value);
      if (!parameter.labels.empty()) written = parameter.labels[static_cast<std::size_t>(value)];
      apply_override(root, keys_, key_path_of(parameter), {written, root.origin});
    }
    return to_toml(root);
  }

 private:
  [[nodiscard]] const std::vector<hybrid::ParameterDefinition>& parameters() const {
    return model_.definition.parameters;
  }

  /// The simulated time in a second. A typed model plays in real time only if its run then takes a pleasant while.
  [[nodiscard]] double pace() const {
    return model_.is_typed() && t_end_ > 0 ? t_end_ / std::clamp(t_end_, 2.0, 30.0) : 1;
  }

  /// The index of the output whose starting value this parameter is, if there is one.
  [[nodiscard]] std::optional<std::size_t> output_of(const hybrid::ParameterDefinition& parameter) const {
    const auto& outputs = model_.definition.outputs;
    const auto found = std::ranges::find(outputs, parameter.name, [](const auto& output) { return output.name + "0"; });
    return found == outputs.end() ? std::nullopt : std::optional<std::size_t>(found - outputs.begin());
  }

  /// Whether a parameter acts at the start alone, so that changing it restarts the motion.
  [[nodiscard]] bool restarts(std::size_t parameter) const {
    return model_.is_typed() ? drawing_.acts_at_start[parameter] : output_of(parameters()[parameter]).has_value();
  }

  /// Replaces the starting values among the parameter `values` by the current outputs.
  [[nodiscard]] std::vector<double> starting_here(std::vector<double> values) const {
    for (std::size_t index = 0; index < values.size() && !outputs_.empty() && !model_.is_typed(); ++index) {
      if (const auto output = output_of(parameters()[index])) values[index] = outputs_[*output];
    }
    return values;
  }

  void begin_leg() {
    leg_ = starting_here(settings_);
    leg_start_ = model_.is_typed() ? 0 : time_;
  }

  /// The one member that runs the present leg.
  [[nodiscard]] hybrid::Members leg_until(const double& end) const {
    return {{&end, 1}, leg_, {&scenario_.seed, 1}, snapshot_ ? &*snapshot_ : nullptr};
  }

  [[nodiscard]] hybrid::Results run_leg(const std::vector<double>& times) const {
    hybrid::Integration integration = integration_;
    integration.frame_times = times;
    hybrid::Results results = hybrid::integrate(model_, integration, leg_until(times.back()));
    if (results.status.front() == MemberStatus::done) return results;
    if (!results.reasons.empty() && results.status.front() != MemberStatus::stiff)
      throw RunError(results.reasons.at(0));
    throw RunError(fmt::format(
        "the motion {} after t = {:.6g}; change a setting, or restart",
        results.status.front() == MemberStatus::overflow ? "left the finite numbers" : "is too fast to follow", time_));
  }

  /// One row for each of the leg's latest events after the time `from`, with the time, each output and the kind of
  /// event.
  [[nodiscard]] Json event_rows(std::span<const hybrid::Event> events, double from, double until) const {
    constexpr std::ptrdiff_t most = 300;
    events =
        events.last(std::min(events.end() - std::ranges::upper_bound(events, from, {}, &hybrid::Event::time), most));
    std::vector<double> times(events.size());
    std::ranges::transform(events, times.begin(), &hybrid::Event::time);
    const auto outputs = viewer::outputs_at(times, model_, integration_, leg_until(until));
    Json rows = rows_at(times, outputs);
    for (std::size_t row = 0; row < events.size(); ++row) rows[row].push_back(events[row].kind);
    return rows;
  }

  /// One row for each of the `times` within the leg, with the time since the restart and each output.
  [[nodiscard]] Json rows_at(const std::vector<double>& times, const hybrid::Results::Columns& outputs) const {
    Json rows = Json::array();
    for (std::size_t row = 0; row < times.size(); ++row) {
      Json& cells = rows.emplace_back(Json::array({leg_start_ + times[row]}));
      for (const std::vector<double>& output : outputs) cells.push_back(output[row]);
    }
    return rows;
  }

  [[nodiscard]] Json sliders() const {
    Json all = Json::array();
    for (std::size_t index = 0; const hybrid::ParameterDefinition& parameter : parameters()) {
      const hybrid::Range& range = parameter.range;
      const double first = scenario_.parameters[index];
      const bool is_bounded = range.highest - range.lowest < (model_.is_typed() ? HUGE_VAL : 10);
      // Where the parameter's range is wide or unbounded, the slider reaches to about three times the scenario's value.
      const double size = first != 0 ? std::abs(first) : std::max(std::abs(parameter.preset), 1.0);
      // A typed model's units may be any, so there only the value itself can give the scale.
      const double reach = std::isfinite(range.lowest) || model_.is_typed() ? 2 * size : std::max(2 * size, 3.0);
      all.push_back({{"name", parameter.name},
                     {"value", settings_[index]},
                     {"lowest", is_bounded ? range.lowest : std::max(range.lowest, first - reach)},
                     {"highest", is_bounded ? range.highest : std::min(range.highest, first + reach)},
                     {"help", parameter.help},
                     {"isWhole", range.whole},
                     {"labels", parameter.labels},
                     {"restarts", restarts(index)}});
      ++index;
    }
    return all;
  }

  std::vector<Key> keys_;
  Value root_;
  equations::Drawing drawing_;
  HybridScenario scenario_;
  const hybrid::CompiledModel& model_;
  double t_end_ = 0;
  /// The low limits on events and steps keep each request short.
  hybrid::Integration integration_{.max_events = 50'000, .max_steps = 200'000, .keep_events = true};
  /// The parameter values of the sliders, and of the current leg.
  std::vector<double> settings_;
  std::vector<double> leg_;

  double leg_start_ = 0;
  double time_ = 0;
  /// The outputs at `time_`. This is empty before the first step.
  std::vector<double> outputs_;
  /// For a typed model, the state from which the current leg starts, unless that is the first.
  std::optional<hybrid::Snapshot> snapshot_;
  bool has_stopped_ = false;
};

}  // namespace

std::unique_ptr<LiveModel> live_hybrid(const Scenario::Document& document) {
  return std::make_unique<LiveHybrid>(document);
}

}  // namespace carom::live
