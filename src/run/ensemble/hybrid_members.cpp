#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/resources.hpp"
#include "core/stopwatch.hpp"
#include "hybrid/integrator.hpp"
#include "run/ensemble/member_source.hpp"
#include "scenario/frame_plan.hpp"
#include "scenario/hybrid/hybrid_scenario.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {
namespace {

/// A member's settings are its model's parameters, then these two.
constexpr std::array extra_settings{"t_end", "tolerance"};

constexpr const char* note_on_stiffness =
    "the model is stiff: a part of it settles much faster than the motion, and keeps the steps short. The result is "
    "accurate, but a formula for that part's equilibrium would make the run faster";

void append_columns(hybrid::Results::Columns& from, std::vector<std::vector<double>>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

/// Runs the members of a hybrid model, many to a block, so that the integrator can fill its vector lanes. A member is
/// described by a plain list of numbers, its settings, because reading a scenario for each would take longer than the
/// run.
class HybridMembers final : public MemberSource {
 public:
  HybridMembers(const EnsemblePlan& plan, int threads)
      : plan_(plan),
        tree_(plan.tree()),
        scenario_(read_hybrid_scenario({tree_, ""})),
        model_(*scenario_.model),
        parameter_count_(scenario_.parameters.size()),
        shared_(scenario_.parameters),
        integration_(scenario_.integration) {
    const Setting root(tree_, "");
    read_settings(root);
    refuse_common_fault(root);
    layout = plan.layout();
    read_output(root);
    add_columns();
    layout.config = to_toml(tree_);
    plan_workload(threads);
  }

  [[nodiscard]] std::optional<MemberBlock> run(const BlockRequest& request) const override {
    // A block has no checkpoint, so after a request to stop it gets a little time to finish.
    constexpr double grace_seconds = 2;
    struct Stopped {};
    std::optional<Stopwatch> stopping;
    try {
      return integrate(request.members, [&] {
        request.on_progress(0);
        if (!stopping && request.should_stop()) stopping.emplace();
        if (stopping && stopping->seconds() > grace_seconds) throw Stopped();
      });
    } catch (const Stopped&) {
      return std::nullopt;
    }
  }

 private:
  [[nodiscard]] MemberBlock integrate(const MemberRange& range, const std::function<void()>& on_pause) const {
    std::vector<double> numbers;
    MemberBlock block = plan_.begin_block(range, numbers);
    const std::size_t swept = plan_.swept().size();
    std::vector<double> settings = shared_;
    std::vector<double> parameters;
    std::vector<double> t_ends;
    std::vector<double> tolerances;
    std::vector<std::uint64_t> seeds;
    parameters.reserve(range.count * parameter_count_);
    for (std::size_t member = 0; member < range.count; ++member) {
      vary(std::span(numbers).subspan(member * swept, swept), settings);
      parameters.insert(parameters.end(), settings.begin(), settings.end() - extra_settings.size());
      const bool is_valid = t_end_rule().admits(t_end_of(settings)) && rules_.back()->admits(settings.back());
      // A negative end makes the integrator mark the member as invalid.
      t_ends.push_back(is_valid ? t_end_of(settings) : -1);
      tolerances.push_back(is_valid ? settings.back() : shared_.back());
      seeds.push_back(model_.draws ? plan_.seed_of(range.member(member)) : 0);
    }

    // The tolerance sets the order of the Taylor series, which all lanes share. So each stretch of members with one
    // tolerance is integrated on its own.
    for (std::size_t begin = 0, end = 0; begin < range.count; begin = end) {
      while (end < range.count && tolerances[end] == tolerances[begin]) ++end;
      hybrid::Integration integration = integration_;
      integration.tolerance = tolerances[begin];
      integration.on_pause = on_pause;
      add_results(
          hybrid::integrate(model_, integration,
                            {std::span(t_ends).subspan(begin, end - begin),
                             std::span(parameters).subspan(begin * parameter_count_), std::span(seeds).subspan(begin)}),
          block);
    }
    return block;
  }

  [[nodiscard]] double t_end_of(std::span<const double> settings) const { return settings[parameter_count_]; }
  [[nodiscard]] const Key& t_end_rule() const { return *rules_[parameter_count_]; }

  void vary(std::span<const double> numbers, std::span<double> settings) const {
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      if (swept_places_[index] < settings.size()) settings[swept_places_[index]] = numbers[index];
    }
  }

  [[nodiscard]] std::vector<double> settings_of(std::uint64_t member) const {
    std::vector<double> numbers(plan_.swept().size());
    plan_.numbers_of(member, numbers);
    std::vector<double> settings = shared_;
    vary(numbers, settings);
    return settings;
  }

  void read_settings(const Setting& root) {
    for (const hybrid::ParameterDefinition& parameter : model_.definition.parameters)
      rules_.push_back(find_key(plan_.keys(), key_path_of(parameter)));
    for (const char* name : extra_settings) {
      rules_.push_back(find_key(plan_.keys(), name));
      shared_.push_back(root[name].real());
    }
    for (const SweptKey& swept : plan_.swept()) {
      swept_places_.push_back(std::ranges::find(rules_, swept.path, &Key::path) - rules_.begin());
    }
    if (const auto ensemble = root.find("ensemble"); ensemble && ensemble->has("member_files")) {
      if (const Setting files = (*ensemble)["member_files"]; files.flag()) {
        files.refuse("only particles have files of their own. Set output.frame_interval to keep trajectories");
      }
    }
  }

  [[nodiscard]] std::optional<hybrid::ParameterFault> fault_in(std::span<const double> settings) const {
    for (std::size_t index = 0; index < settings.size(); ++index) {
      if (!rules_[index]->admits(settings[index])) return {{index, "use " + rules_[index]->expectation()}};
    }
    return model_.unmet_requirement(settings.first(parameter_count_));
  }

  /// Refuses the whole scenario if every member of a sample has the same fault, in a key that does not vary.
  void refuse_common_fault(const Setting& root) const {
    const auto first = fault_in(settings_of(0));
    if (!first || std::ranges::count(swept_places_, first->parameter) > 0) return;
    for (const std::uint64_t member : plan_.sample()) {
      const auto fault = fault_in(settings_of(member));
      if (!fault || fault->parameter != first->parameter || fault->advice != first->advice) return;
    }
    root["parameters"][rules_[first->parameter]->name()].refuse(first->advice);
  }

  /// The largest `t_end` of any member. The frames after a member's own end are stored as missing.
  [[nodiscard]] double latest_end(const Setting& output) const {
    const auto swept = std::ranges::find(plan_.swept(), "t_end", &SweptKey::path);
    if (swept == plan_.swept().end()) return t_end_of(shared_);
    if (swept->source == SweptKey::Source::random) output.complain("cannot have frames if t_end is drawn; use a grid");
    return swept->listed.empty() ? std::max(swept->spacing.from, swept->spacing.to) : std::ranges::max(swept->listed);
  }

  void read_output(const Setting& root) {
    const Setting output = root["output"];
    const bool is_alone = plan_.members() == 1;
    event_kinds = model_.definition.event_kinds;
    if (output.resolve("events", is_alone).flag()) layout.event_kinds = event_kinds;
    integration_.keep_events = is_alone || !layout.event_kinds.empty();
    if (!(is_alone && !plan_.has_draws()) && !output.has("frame_interval") && !output.has("frame_times")) return;

    const double t_end = latest_end(output);
    const FramePlan frames(output, {t_end, t_end}, t_end / 1000);
    require_memory(member_bytes(static_cast<double>(frames.count())),
                   fmt::format("{} asks for {} frames, which need", output.place(), frames.count()), "use fewer");
    for (std::uint64_t frame = 0; frame < frames.count(); ++frame) frame_times_.push_back(frames.time_of(frame));
    integration_.frame_times = frame_times_;
  }

  void add_columns() {
    const hybrid::Model::Definition& definition = model_.definition;
    const auto quantity = [](const hybrid::OutputDefinition& output) {
      const ValueKind whole = output.labels.empty() ? ValueKind::integer : ValueKind::label;
      return Quantity{output.name, output.is_integer ? whole : ValueKind::real, output.labels};
    };
    std::vector<Column>& columns = layout.columns;
    first_result_column_ = columns.size();
    for (const hybrid::OutputDefinition& output : definition.outputs) columns.push_back({quantity(output)});
    for (const hybrid::OutputDefinition& output : definition.outputs) {
      if (!output.is_integer && headlines.size() < 4) headlines.push_back(output.name);
    }
    columns.push_back({{hybrid::event_count_name, ValueKind::integer}});
    for (const std::string& kind : event_kinds) columns.push_back({{hybrid::count_name(kind), ValueKind::integer}});
    for (const std::string& kind : event_kinds) columns.push_back({{hybrid::first_time_name(kind)}});
    for (const hybrid::OutputDefinition& figure : definition.figures)
      columns.push_back({{figures.emplace_back(figure.name)}});
    if (frame_times_.empty()) return;
    const Axis time{{"time"}, frame_times_.size(), [this](std::uint64_t frame) { return frame_times_[frame]; }};
    for (const hybrid::OutputDefinition& output : definition.outputs)
      columns.push_back({quantity(output), "trajectory", {time}});
  }

  [[nodiscard]] double member_bytes(double frames) const {
    const hybrid::Model::Definition& definition = model_.definition;
    return 1000 + 8 * (frames + 1) * static_cast<double>(definition.outputs.size() + 2) +
           8 * static_cast<double>(definition.symbols);
  }

  void plan_workload(int threads) {
    // A block should be large enough to keep the lanes full and the writes long. It is smaller if events are kept,
    // since their number is not known beforehand.
    const double bytes = member_bytes(static_cast<double>(frame_times_.size()));
    const double size = std::min(integration_.keep_events ? 256 : 4096.0, 1.6e7 / bytes);
    workload.block_size = static_cast<std::size_t>(std::max(size, 1.0));
    workload.concurrency = threads;
    workload.in_flight = 3 * static_cast<std::size_t>(threads);
    workload.memory_bytes =
        3e7 + bytes * static_cast<double>(std::min(plan_.members(), workload.block_size * workload.in_flight));
  }

  void add_results(hybrid::Results results, MemberBlock& block) const {
    const std::size_t count = results.status.size();
    if (results.is_stiff) block.notes = {note_on_stiffness};
    std::vector<double> totals(count);
    for (const std::vector<double>& counts : results.event_counts) {
      std::ranges::transform(totals, counts, totals.begin(), std::plus());
    }
    std::vector<std::vector<double>> columns = std::move(results.outputs);
    columns.push_back(std::move(totals));
    for (auto* more : {&results.event_counts, &results.first_times, &results.figures}) append_columns(*more, columns);
    if (!frame_times_.empty()) append_columns(results.frames, columns);
    if (block.status.empty()) {
      append_columns(columns, block.columns);
    } else {
      for (std::size_t index = 0; index < columns.size(); ++index) {
        std::ranges::copy(columns[index], std::back_inserter(block.columns[first_result_column_ + index]));
      }
    }

    for (std::size_t member = 0; member < count; ++member) {
      const std::uint64_t number = block.member(block.status.size());
      const MemberStatus status = block.status.emplace_back(results.status[member]);
      if (status != MemberStatus::done) {
        const bool is_explained = results.reasons.contains(member);
        block.failures.push_back(
            {number, is_explained ? results.reasons[member] : reason(status, number, results.times[member])});
      }
      if (!integration_.keep_events) continue;
      for (const hybrid::Event& event : results.events[member]) {
        block.event_members.push_back(static_cast<std::int64_t>(number));
        block.event_times.push_back(event.time);
        block.event_kinds.push_back(static_cast<std::int32_t>(event.kind));
      }
    }
  }

  [[nodiscard]] std::string reason(MemberStatus status, std::uint64_t member, double time) const {
    if (status == MemberStatus::too_many_events) {
      return fmt::format("over {} events by t = {:.10g}; raise max_events, if they are real", integration_.max_events,
                         time);
    }
    if (status == MemberStatus::too_many_steps) {
      return fmt::format("{} steps reached only t = {:.10g}; raise max_steps", integration_.max_steps, time);
    }
    if (status == MemberStatus::overflow) {
      return fmt::format("overflow: the motion left the finite numbers after t = {:.10g}", time);
    }
    const std::vector<double> settings = settings_of(member);
    const hybrid::ParameterFault fault = fault_in(settings).value();
    return fmt::format("{} is {}; {}", rules_[fault.parameter]->name(), settings[fault.parameter], fault.advice);
  }

  const EnsemblePlan& plan_;
  Value tree_;
  HybridScenario scenario_;
  const hybrid::CompiledModel& model_;
  std::size_t parameter_count_;
  /// For each setting, the value that the scenario gives it, and the key that says what is allowed.
  std::vector<double> shared_;
  std::vector<const Key*> rules_;
  /// For each swept key, the index of its setting. The seed is no setting, so its index lies beyond them.
  std::vector<std::size_t> swept_places_;
  std::vector<double> frame_times_;
  hybrid::Integration integration_;
  std::size_t first_result_column_ = 0;
};

}  // namespace

std::unique_ptr<MemberSource> hybrid_members(const EnsemblePlan& plan, int threads) {
  return std::make_unique<HybridMembers>(plan, threads);
}

}  // namespace carom
