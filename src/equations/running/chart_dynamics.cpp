#include "equations/running/chart_dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "equations/running/bridge.hpp"
#include "equations/running/member.hpp"
#include "equations/running/replay.hpp"
#include "equations/running/routine_instants.hpp"
#include "equations/running/shortcuts.hpp"
#include "equations/running/sides.hpp"
#include "equations/running/stiffness.hpp"
#include "equations/running/triggers.hpp"

namespace carom::equations {
namespace {

using hybrid::Interruption;

/// Takes one member at a time into the workspace, carries out all that happens to it at one instant, and hands it back
/// to the lanes. Inside this class, a member that cannot go on throws a Failure.
class ChartDynamics final : public hybrid::Dynamics {
 public:
  ChartDynamics(const Chart& chart, hybrid::MemberStates& states)
      : chart_(chart),
        states_(states),
        limits_(states.integration()),
        graph_(chart.graph),
        work_(chart, graph_),
        regimes_(work_),
        sides_(work_, regimes_, hybrid::series_order(limits_.tolerance)),
        triggers_(work_),
        shortcuts_(work_),
        derived_(work_.prepare(values_in(chart.derived))),
        start_(work_.prepare(values_in(chart.start))),
        largest_pile_(1000 + 4 * static_cast<double>(chart.surfaces.size() + chart.transitions.size())),
        members_(states.size()),
        routine_(chart, states, members_) {}

  bool start(std::size_t index) override {
    select(index);
    return work_on_member([&] {
      const hybrid::Members& inputs = states_.inputs();
      member_->triggers.seed = inputs.seeds.empty() ? 0 : inputs.seeds[index];
      inputs.from != nullptr ? go_on_from(*inputs.from) : set_out();
      return settle();
    });
  }

  hybrid::LaneSet resume_together(std::span<const Interruption> all) override { return routine_.resume(all); }

  bool resume(const Interruption& interruption) override {
    const bool may_record = routine_.is_routine(interruption);
    // Another member of the same step may just have recorded this instant.
    if (may_record && resume_together({&interruption, 1}) != 0) return true;
    select(interruption.member);
    if (regimes_.is_crowded()) forget_unused_regimes();
    return work_on_member([&] {
      Regime& regime = regimes_.of_queue(state_->queue);
      const bool tests_stiffness = member_->progress.add_steps(member_->granted_steps - state_->steps_left);
      if (interruption.cause == Interruption::Cause::overflow)
        return cross_bridge(regime, member_->outlook.rests ? 1 : 16);
      if (tests_stiffness) test_stiffness(regime);
      if (interruption.step != nullptr) add_errors_of_step(*interruption.step, interruption.lane);
      if (may_record) shortcuts_.begin_recording(*member_->situation, *interruption.guard);
      return arrive(regime, interruption.guard);
    });
  }

  void compute_outputs(std::span<double> values, hybrid::Mode mode, double time, std::span<double> outputs) override {
    const Computation& computation = regimes_.of_mode(mode.index).plan.outputs;
    std::ranges::copy(values, work_.values.begin());
    work_[chart_.time] = time;
    work_.run(computation.tape);
    for (std::size_t output = 0; output < outputs.size(); ++output)
      outputs[output] = work_[computation.results[output]];
  }

 private:
  void select(std::size_t index) {
    index_ = index;
    state_ = &states_[index];
    member_ = &members_[index];
  }

  /// Loads the member, lets `begin` deal with its first instant, and bridges what the lanes cannot do.
  template <class Begin>
  bool work_on_member(const Begin& begin) {
    const std::size_t index = index_;
    load();
    try {
      bool goes_on = begin();
      while (goes_on && member_->outlook.is_singular) goes_on = cross_bridge(sides_.regime(), 1);
      store();
      member_->situation = goes_on && !member_->outlook.rests ? shortcuts_.situation_in(sides_.regime()) : nullptr;
      shortcuts_.end_recording(member_->situation);
      if (goes_on) return true;
      states_.record_outputs(index, *this);
      return states_.finish(index, *this);
    } catch (const UnusableTime& fault) {
      shortcuts_.end_recording(nullptr);
      return states_.fail(index, MemberStatus::invalid_parameters, fault.reason);
    } catch (const Failure& failure) {
      shortcuts_.end_recording(nullptr);
      return states_.fail(index, failure.status, failure.reason);
    }
  }

  void load() {
    std::ranges::copy(states_.values(index_), work_.values.begin());
    work_[chart_.time] = state_->time;
    reset_errors();
  }

  void store() { std::copy_n(work_.values.begin(), chart_.symbols, states_.values(index_).begin()); }

  void reset_errors() {
    for (const std::size_t symbol : chart_.variables)
      work_.errors[symbol] = Inexact::variable_rounding * std::abs(work_[symbol]);
  }

  void add_errors_of_step(hybrid::Step& step, std::size_t lane) {
    const std::vector<std::size_t>& moving = state_->program->moving;
    for (hybrid::SeriesIndex variable = 0; variable < moving.size(); ++variable) {
      work_.errors[moving[variable]] += error_of_step(step, lane, variable, work_[moving[variable]],
                                                      share_of_error(*state_->program, limits_.tolerance));
    }
  }

  void assign(const std::vector<Assignment>& assignments, const Computation& values) {
    triggers_.compute(values);
    for (std::size_t index = 0; index < assignments.size(); ++index)
      work_[assignments[index].symbol] = work_[values.results[index]];
  }

  void set_out() {
    triggers_.begin_instant(member_->triggers);
    assign(chart_.derived, derived_);
    assign(chart_.start, start_);
    triggers_.draw_waiting_times();
    for (const Assignment& assignment : chart_.start) {
      if (std::isfinite(work_[assignment.symbol])) continue;
      throw Failure{MemberStatus::invalid_parameters,
                    fmt::format("{} starts as {}; give it a finite value", chart_.names.at(assignment.symbol),
                                work_[assignment.symbol])};
    }
    reset_errors();
    require_sides(sides_.start(0));
    triggers_.enter(sides_.regime().plan, nullptr, sides_.verdict());
  }

  void go_on_from(const hybrid::Snapshot& snapshot) {
    // The parameters are the symbols before the first variable.
    const auto parameters = static_cast<std::ptrdiff_t>(chart_.variables.front());
    std::copy(snapshot.values.begin() + parameters, snapshot.values.end(), work_.values.begin() + parameters);
    state_->mode = snapshot.mode;
    state_->time = member_->triggers.clock_read = snapshot.time;
    triggers_.begin_instant(member_->triggers);
    assign(chart_.derived, derived_);
    reset_errors();
    require_sides(sides_.start(snapshot.mode.index));
  }

  void require_sides(bool are_found) const {
    if (!are_found) throw pile_up(state_->time, "");
  }

  bool arrive(Regime& regime, std::optional<std::size_t> guard) {
    triggers_.begin_instant(member_->triggers);
    require_sides(sides_.arrive(regime, guard));
    if (guard && member_->progress.piles_up(state_->time, largest_pile_)) {
      const bool has_fired = state_->time - member_->last_firing <= 0x1p-20 * state_->time;
      throw pile_up(state_->time, has_fired ? member_->last_fired->name : "");
    }
    return settle();
  }

  /// Lets the transitions act that are due at this instant, and prepares the next steps. Returns false if the member is
  /// done.
  bool settle() {
    const hybrid::Mode first_mode = state_->mode;
    bool has_assigned = false;
    for (;;) {
      const ModePlan& plan = sides_.regime().plan;
      const auto [exit, acts] = triggers_.next(plan, sides_.verdict());
      if (exit == nullptr) break;
      const Transition& transition = *exit->transition;
      count_firing(transition);
      shortcuts_.add_firing(transition, acts);
      if (acts) take(plan, *exit);
      if (acts && transition.stops) return false;
      has_assigned = has_assigned || (acts && !exit->targets.empty());
      if (!acts && transition.trigger != Trigger::rate) continue;
      require_sides(sides_.jump(state_->mode.index));
      if (acts && transition.to) triggers_.enter(sides_.regime().plan, &plan, sides_.verdict());
    }
    if (has_assigned && state_->mode == first_mode && sides_.sinks_through())
      throw pile_up(state_->time, member_->last_fired->name);
    return prepare_steps();
  }

  void count_firing(const Transition& transition) {
    member_->last_fired = &transition;
    member_->last_firing = state_->time;
    if (member_->progress.piles_up(state_->time, largest_pile_)) throw pile_up(state_->time, transition.name);
  }

  void count_event(const Transition& transition) {
    member_->progress.add_event(state_->time);
    if (!states_.record_event(index_, transition.kind)) throw member_->progress.out_of_events(transition.name);
  }

  void take(const ModePlan& plan, const ExitPlan& exit) {
    const Transition& transition = *exit.transition;
    count_event(transition);
    triggers_.act(plan, exit);
    state_->mode = {transition.to.value_or(plan.index)};
    for (const std::size_t symbol : exit.targets) {
      if (std::isfinite(work_[symbol])) continue;
      throw Failure{MemberStatus::overflow,
                    fmt::format("the transition {} sets {} to {} at t = {:.10g}; keep it finite", transition.name,
                                chart_.names.at(symbol), work_[symbol], state_->time)};
    }
  }

  bool prepare_steps() {
    Regime& regime = sides_.regime();
    const double t_end = states_.t_end(index_);
    state_->horizon = std::min(triggers_.end_instant(regime.plan, sides_.verdict()), t_end);
    if (state_->time >= t_end) return false;
    if (steps_left() <= 0) throw member_->progress.out_of_steps(state_->time, t_end);
    member_->outlook = sides_.prepare_steps();
    member_->granted_steps = member_->outlook.rests ? 1 : std::min(steps_left(), member_->progress.steps_until_test());
    state_->steps_left = member_->granted_steps;
    follow(regime, *state_);
    return true;
  }

  [[nodiscard]] double steps_left() const { return static_cast<double>(limits_.max_steps) - member_->progress.steps(); }

  /// Takes up to so many `steps` without a Taylor series, and deals with the instant at which they end.
  bool cross_bridge(Regime& regime, int steps) {
    work_.forgo_shortcut();
    if (member_->bridge_end != state_->time) member_->bridge_length = 0;
    Bridge bridge(work_, regime, limits_.tolerance);
    std::optional<std::size_t> guard;
    for (; steps > 0 && !guard && state_->time < state_->horizon; --steps) {
      const double start = state_->time;
      const std::optional<Bridge::Step> step = bridge.plan(member_->bridge_length, state_->horizon - start);
      if (!step) throw Failure{MemberStatus::overflow, why_singular(regime)};
      const double end =
          step->length < state_->horizon - start ? std::min(start + step->length, state_->horizon) : state_->horizon;
      store();
      states_.record_frames(index_, end, *this, [&](std::span<double> values, double time) {
        bridge.move_by(time - start);
        std::copy_n(work_.values.begin(), values.size(), values.begin());
      });
      bridge.move_by(step->length);
      work_[chart_.time] = state_->time = end;
      guard = step->guard;
      if (member_->progress.add_steps(1) && limits_.on_pause) limits_.on_pause();
    }
    member_->bridge_end = state_->time;
    state_->last_length = 0;
    return arrive(regime, guard);
  }

  /// The workspace holds the rates.
  std::string why_singular(const Regime& regime) {
    for (std::size_t flow = 0; flow < regime.flows.size(); ++flow) {
      const double rate = work_[regime.rates.results[flow]];
      if (std::isfinite(rate)) continue;
      return fmt::format(
          "the rate of {} is {} at t = {:.10g}; look for a root or a logarithm of a negative number, or a "
          "division by zero",
          chart_.names.at(regime.flows[flow].symbol), std::isnan(rate) ? "not a number" : "infinite", state_->time);
    }
    return fmt::format("overflow: the motion or a rate leaves the finite numbers at t = {:.10g}", state_->time);
  }

  void test_stiffness(const Regime& regime) {
    const bool has_series = state_->program->method == hybrid::Method::series;
    member_->progress.add_test(has_series ? stiff_time_scale(work_, regime, state_->last_length, limits_.tolerance)
                                          : std::nullopt);
    if (member_->progress.is_held_back()) states_.note_stiffness();
  }

  void forget_unused_regimes() {
    std::vector<std::size_t> used;
    for (std::size_t index = 0; index < states_.size(); ++index) {
      if (!states_.has_ended(index)) used.push_back(states_[index].queue);
    }
    regimes_.forget_unused(std::move(used));
  }

  const Chart& chart_;
  hybrid::MemberStates& states_;
  const hybrid::Integration& limits_;
  Graph graph_;
  Workspace work_;
  Regimes regimes_;
  Sides sides_;
  Triggers triggers_;
  Shortcuts shortcuts_;
  Computation derived_;
  Computation start_;
  /// So many crossings and transitions may come at one instant before they count as endless.
  double largest_pile_;
  std::vector<Member> members_;
  RoutineInstants routine_;
  /// The member in the workspace.
  std::size_t index_ = 0;
  hybrid::MemberState* state_ = nullptr;
  Member* member_ = nullptr;
};

}  // namespace

std::unique_ptr<hybrid::Dynamics> chart_dynamics(const Chart& chart, hybrid::MemberStates& states) {
  return std::make_unique<ChartDynamics>(chart, states);
}

}  // namespace carom::equations
