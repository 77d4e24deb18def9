#include "run/particles/staged_run.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "carom/core/error.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

StagedRun::StagedRun(std::vector<Stage> stages, ParticleEngine engine, LastStage last_stage)
    : stages_(std::move(stages)), engine_(std::move(engine)), last_stage_(last_stage) {}

StagedRun::StagedRun(std::vector<Stage> stages, ParticleEngine engine, const Position& position)
    : stages_(std::move(stages)),
      engine_(std::move(engine)),
      position_(position),
      time_(engine_.time()),
      is_resumed_(true) {}

StagedRun::Halt StagedRun::advance_to(double time, std::span<RunObserver* const> observers,
                                      const std::function<bool()>& proceed) {
  observers_ = observers;
  Halt halt = Halt::as_asked;
  while (time_ < time && !has_ended() && halt == Halt::as_asked) {
    enter_stage();
    const bool proceeds = stage_is_over() || move_to(std::min(time, next_pause()), proceed);
    bool is_interrupted = !pause();
    if (!proceeds || time_ >= time) break;
    if (!is_interrupted && stage_is_over()) {
      if (end_stage()) continue;
      is_interrupted = true;
    }
    if (is_interrupted || (is_stopping_ && !stage_is_ending())) {
      for (RunObserver* observer : observers_) observer->on_stop(*this);
      halt = Halt::stopped;
    } else if (engine_.is_waiting()) {
      halt = Halt::waits;
    }
  }
  observers_ = {};
  return halt;
}

void StagedRun::enter_stage() {
  if (std::exchange(is_entered_, true)) return;
  if (!is_resumed_) position_.stage_start = time_;
  is_measuring_ = has_reached(stage().measure_from.value_or(0));
  is_stopping_ = false;
  for (RunObserver* observer : observers_) observer->begin_stage(*this);
  serve_observers();
  if (!is_resumed_) impose_changes();
}

void StagedRun::serve_observers() {
  Fluxes fluxes = Fluxes::none;
  std::vector<RunObserver*> of_all;
  std::vector<RunObserver*> of_turnover;
  for (RunObserver* observer : observers_) {
    fluxes = std::max(fluxes, observer->wanted_fluxes(*this));
    if (observer->wants_events(*this)) {
      of_all.push_back(observer);
    } else if (observer->wants_turnover(*this)) {
      of_turnover.push_back(observer);
    }
  }
  engine_.tally_fluxes(fluxes);
  engine_.on_events({});
  if (of_all.empty() && of_turnover.empty()) return;
  const auto pass_on = [this, of_all, of_turnover](std::span<const Event> events) {
    for (RunObserver* observer : of_all) observer->on_events(events, *this);
    if (of_turnover.empty()) return;
    std::vector<Event> turnover;
    std::ranges::copy_if(events, std::back_inserter(turnover), &Event::changes_number);
    if (turnover.empty()) return;
    for (RunObserver* observer : of_turnover) observer->on_events(turnover, *this);
  };
  engine_.on_events(pass_on, of_all.empty() ? EventScope::turnover : EventScope::all);
}

void StagedRun::impose_changes() {
  const Stage& entered = stage();
  // Gravity that a front end has set lasts until a stage changes it.
  const bool sets_gravity = position_.stage == 0 || entered.gravity != stages_[position_.stage - 1].gravity;
  // A change begins an epoch, so a stage that makes none keeps the bits of an unbroken run.
  try {
    // Drag excludes gravity, so a stage with drag ends any that there was.
    const Vec3 gravity = sets_gravity || entered.conditions.drag > 0 ? entered.gravity : engine_.box().gravity;
    if (engine_.is_growing() && changes_number(entered.conditions)) engine_.grow({});
    if (gravity != engine_.box().gravity && engine_.conditions().drag == 0 && engine_.conditions().shear_rate == 0)
      engine_.set_gravity(gravity);
    if (gravity != engine_.box().gravity || entered.conditions != engine_.conditions())
      engine_.set_gravity_and_conditions(gravity, entered.conditions);
    if (entered.growth.rate != 0 || engine_.is_growing()) engine_.grow(entered.growth);
  } catch (const InputError& error) {
    throw RunError(error.what());
  }
  if (entered.measure_from) {
    engine_.restart_averages();
  } else {
    engine_.restart_averages_after_transient();
  }
}

bool StagedRun::stage_is_over() const {
  return !is_endless() && (has_reached(stage().duration) || (stage().growth.rate != 0 && !engine_.is_growing()));
}

double StagedRun::next_pause() const {
  double next = is_endless() ? never : stage().duration;
  if (!is_measuring_) next = std::min(next, *stage().measure_from);
  for (const RunObserver* observer : observers_) next = std::min(next, observer->next_pause(*this));
  return position_.stage_start + next;
}

bool StagedRun::move_to(double time, const std::function<bool()>& proceed) {
  // The engine needs a finite time, even where only the end of a growth ends the stage.
  const double target = std::max(time == never ? 1e300 : time, time_);
  bool proceeds = true;
  const auto on_step = [&] {
    time_ = std::clamp(engine_origin_ + engine_.time(), time_, target);
    proceeds = !proceed || proceed();
    return ask_observers() == RunObserver::Request::go_on && proceeds && !stage_is_over();
  };
  engine_.plan_until(is_endless() ? never : position_.stage_start + stage().duration - engine_origin_);
  if (engine_.advance_to(std::max(target - engine_origin_, engine_.time()), on_step)) time_ = target;
  return proceeds;
}

RunObserver::Request StagedRun::ask_observers() {
  RunObserver::Request request = is_stopping_ ? RunObserver::Request::stop : RunObserver::Request::go_on;
  for (RunObserver* observer : observers_) request = std::max(request, observer->on_step(*this));
  is_stopping_ = request == RunObserver::Request::stop;
  return request;
}

bool StagedRun::may_go_on() { return ask_observers() != RunObserver::Request::stop; }

bool StagedRun::pause() {
  if (!is_measuring_ && has_reached(*stage().measure_from)) {
    engine_.restart_averages();
    is_measuring_ = true;
  }
  return std::ranges::all_of(observers_, [&](RunObserver* observer) { return observer->on_pause(*this); });
}

bool StagedRun::end_stage() {
  const auto ends = [&](RunObserver* observer) { return observer->end_stage(*this); };
  if (!std::ranges::all_of(observers_.rbegin(), observers_.rend(), ends)) return false;
  ++position_.stage;
  is_entered_ = is_resumed_ = false;
  return true;
}

void StagedRun::replace_engine(ParticleEngine engine) {
  engine_ = std::move(engine);
  engine_origin_ = time_;
}

double StagedRun::expected_end() const {
  if (has_ended()) return time_;
  const double start = position_.stage_start;
  double end = start + stage().expected_duration;
  if (stage().duration == never) end = std::max(end, start + 1.01 * (time_ - start));
  for (const Stage& later : std::span(stages_).subspan(position_.stage + 1)) end += later.expected_duration;
  return end;
}

}  // namespace carom
