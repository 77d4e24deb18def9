#include "equations/running/triggers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/random.hpp"
#include "numerics/portable_math.hpp"

namespace carom::equations {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// Times that differ by less than this share are one instant, so that 3 x 0.1 is 0.3.
constexpr double same_time = 0x1p-49;

bool is_on_clock(const Transition& transition) {
  return transition.trigger == Trigger::at || transition.trigger == Trigger::every;
}

[[noreturn]] void refuse_time(const Transition& transition, const char* key, double value, const char* advice) {
  throw UnusableTime{fmt::format("{} of the transition {} is {}; use {}", key, transition.name, value, advice)};
}

}  // namespace

void Triggers::begin_instant(TriggerState& member) {
  member_ = &member;
  ++instant_;
  time_ = work_[work_.chart.time];
  acted_in_.clear();
  has_tick_moved_ = false;
  if (time_ != member.clock_read) member.shortfall = 0;
}

double Triggers::draw(Draw kind) {
  RandomStream stream(member_->seed, Purpose::typed_draw, static_cast<std::uint64_t>(work_[work_.chart.draw_count]++));
  if (kind == Draw::normal) return draw_normal(stream);
  return kind == Draw::uniform ? stream.uniform() : 0 - portable_log(1 - stream.uniform());
}

void Triggers::compute(const Computation& computation) {
  if (!computation.draws.empty()) work_.forgo_shortcut();
  for (const auto& [symbol, kind] : computation.draws) work_[symbol] = draw(kind);
  work_.compute(computation.tape);
}

void Triggers::draw_waiting_times() {
  for (const Transition& transition : work_.chart.transitions) {
    if (transition.trigger == Trigger::rate) work_[transition.memory] = draw(Draw::exponential);
  }
}

void Triggers::start_timer(const ExitPlan& exit) {
  compute(exit.times);
  const double delay = work_[exit.times.results[0]];
  if (!(delay >= 0)) refuse_time(*exit.transition, "after", delay, "a time from 0 up, as max(0, ...) gives");
  // This is Knuth's sum of two numbers with its rounding error.
  const double due = time_ + delay;
  const double added = due - time_;
  const double error = std::isfinite(due) ? (time_ - (due - added)) + (delay - added) + member_->shortfall : 0;
  work_[exit.transition->memory] = due + error;
  work_[exit.transition->memory + 1] = error - (due + error - due);
}

void Triggers::enter(const ModePlan& plan, const ModePlan* left, const Verdict& verdict) {
  for (std::size_t place = 0; place < plan.exits.size(); ++place) {
    const ExitPlan& exit = plan.exits[place];
    const Transition& transition = *exit.transition;
    if (transition.trigger == Trigger::after) start_timer(exit);
    if (transition.trigger == Trigger::when) work_[transition.memory] = 0;
    if (transition.trigger != Trigger::becomes) continue;
    if (left == nullptr || !left->has_exit[exit.index])
      work_[transition.memory] = verdict.conditions[place].now ? 1 : 0;
  }
}

double Triggers::first_tick_after(const ExitPlan& exit, double time) {
  double first = never;
  for (const Slot slot : exit.times.results) {
    const double value = work_[slot];
    if (exit.transition->trigger == Trigger::at) {
      if (!(value >= 0)) refuse_time(*exit.transition, "at", value, "a time from 0 up");
      if (value > time) first = std::min(first, value);
      continue;
    }
    if (!(value > 0)) refuse_time(*exit.transition, "every", value, "a time above 0");
    // The quotient is rounded, so it may name a tick too early.
    const double count = std::max(std::floor(time / value), 1.0);
    first = count * value > time ? count * value : (count + 1) * value;
    if (first <= time) first = (count + 2) * value;
  }
  return first;
}

void Triggers::follow_condition(const ExitPlan& exit, Verdict::Truth truth) {
  const Transition& transition = *exit.transition;
  if (transition.trigger != Trigger::when && transition.trigger != Trigger::becomes) return;
  const bool holds = truth.now || truth.after;
  double& memory = work_[transition.memory];
  Moment& moment = moment_of(exit);
  if (transition.trigger == Trigger::when) {
    if (acted_in_.empty()) moment.is_pending = holds;
    if (!holds) memory = 0;
    return;
  }
  if (memory == 0 && (truth.after || (truth.now && !moment.has_fired))) moment.is_pending = true;
  // A transition that only records does not compete with the others, so it keeps its turn whatever they change.
  if (!holds && (transition.to || !exit.targets.empty())) moment.is_pending = false;
  memory = holds ? 1 : 0;
}

bool Triggers::is_due(const ModePlan& plan, const ExitPlan& exit, Verdict::Truth truth) {
  const Transition& transition = *exit.transition;
  const Moment& moment = moment_of(exit);
  switch (transition.trigger) {
    case Trigger::when:
      if (work_[transition.memory] != 0 || !truth.now || truth.after)
        return work_[transition.memory] == 0 && truth.after;
      // A condition that holds at this very instant alone is the boundary that a transition has just dealt with. It
      // must not repeat or undo that transition.
      return !moment.has_fired && (moment.is_pending || transition.stops ||
                                   std::ranges::count(acted_in_, transition.to.value_or(plan.index)) == 0);
    case Trigger::becomes:
      return moment.is_pending;
    case Trigger::rate:
      return truth.now || truth.after;
    case Trigger::after:
      return work_[transition.memory] <= time_ * (1 + same_time);
    case Trigger::at:
    case Trigger::every:
      break;
  }
  if (moment.has_fired || (has_tick_moved_ && transition.to)) return false;
  const double past = std::max(member_->clock_read * (1 + same_time), time_ > 0 ? time_ * (1 - same_time) : -1);
  return first_tick_after(exit, past) <= time_ * (1 + same_time);
}

/// Uses up a trigger, and returns whether the transition's `if` lets it act.
bool Triggers::fire(const ExitPlan& exit) {
  const Transition& transition = *exit.transition;
  work_.compute(exit.filter.tape);
  const bool passes = exit.filter.results.empty() || work_.read(exit.filter.results[0]) == 1;
  Moment& moment = moment_of(exit);
  moment = {.instant = instant_, .has_fired = true, .was_refused = !passes};
  double& memory = work_[transition.memory];
  if (transition.trigger == Trigger::when && !passes) memory = 1;
  if (transition.trigger == Trigger::rate) memory = draw(Draw::exponential);
  if (transition.trigger == Trigger::after) {
    member_->shortfall = (memory - time_) + work_[transition.memory + 1];
    memory = never;
  }
  return passes;
}

Triggers::Firing Triggers::next(const ModePlan& plan, const Verdict& verdict) {
  for (std::size_t place = 0; place < plan.exits.size(); ++place)
    follow_condition(plan.exits[place], verdict.conditions[place]);
  for (std::size_t place = 0; place < plan.exits.size(); ++place) {
    const ExitPlan& exit = plan.exits[place];
    if (is_due(plan, exit, verdict.conditions[place])) return {&exit, fire(exit)};
  }
  return {};
}

void Triggers::act(const ModePlan& plan, const ExitPlan& exit) {
  const Transition& transition = *exit.transition;
  acted_in_.push_back(plan.index);
  has_tick_moved_ = has_tick_moved_ || (is_on_clock(transition) && transition.to && transition.to != plan.index);
  compute(exit.values);
  for (std::size_t index = 0; index < exit.targets.size(); ++index)
    work_.assign(exit.targets[index], exit.values.results[index]);
  if (transition.to) return;
  if (transition.trigger == Trigger::after) start_timer(exit);
  // What `if` has refused at this instant is tested again on the new state, as it would be on entering the mode.
  for (const ExitPlan& other : plan.exits) {
    if (other.transition->trigger == Trigger::when && moment_of(other).was_refused) work_[other.transition->memory] = 0;
  }
}

double Triggers::end_instant(const ModePlan& plan, const Verdict& verdict) {
  member_->clock_read = time_;
  double next = never;
  for (std::size_t place = 0; place < plan.exits.size(); ++place) {
    const Transition& transition = *plan.exits[place].transition;
    double& memory = work_[transition.memory];
    if (transition.trigger == Trigger::when || transition.trigger == Trigger::becomes) {
      if (!verdict.conditions[place].after) memory = 0;
    } else if (transition.trigger == Trigger::after) {
      next = std::min(next, memory);
    } else if (is_on_clock(transition)) {
      next = std::min(next, first_tick_after(plan.exits[place], time_ * (1 + same_time)));
    }
  }
  return next;
}

}  // namespace carom::equations
