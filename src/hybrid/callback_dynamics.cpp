#include "hybrid/callback_dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "carom/core/error.hpp"

namespace carom::hybrid {
namespace {

class CallbackDynamics final : public Dynamics {
 public:
  CallbackDynamics(const CompiledModel& model, MemberStates& states)
      : model_(model), definition_(model.definition), states_(states) {}

  bool start(std::size_t index) override {
    State state(states_.values(index), {0});
    states_[index].horizon = states_.t_end(index);
    states_[index].steps_left = static_cast<double>(states_.integration().max_steps);
    return apply_jump(index, definition_.start(state));
  }

  bool resume(const Interruption& interruption) override {
    const std::size_t index = interruption.member;
    const MemberState& member = states_[index];
    if (interruption.cause == Interruption::Cause::overflow) return states_.fail(index, MemberStatus::overflow);
    if (interruption.cause == Interruption::Cause::horizon) return finish(index);
    if (member.steps_left <= 0) return states_.fail(index, MemberStatus::too_many_steps);
    State state(states_.values(index), member.mode);
    return apply_jump(index, definition_.guards[interruption.guard.value()].reset(state));
  }

  void compute_outputs(std::span<double> values, Mode mode, double /*time*/, std::span<double> outputs) override {
    const State state(values, mode);
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      outputs[output] = definition_.outputs[output].value(state);
    }
  }

 private:
  [[gnu::noinline]] bool finish(std::size_t index) {
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (!std::ranges::all_of(states_.values(index), is_finite) ||
        std::ranges::any_of(states_.record_outputs(index, *this), [](double value) { return std::isinf(value); })) {
      return states_.fail(index, MemberStatus::overflow);
    }
    return states_.finish(index, *this);
  }

  [[noreturn]] void refuse_jump() const {
    throw RunError(
        fmt::format("model {}: a jump names a guard of another mode, or a part of another model", definition_.name));
  }

  [[gnu::always_inline]] bool apply_jump(std::size_t index, const Jump& jump) {
    const bool guard_fits =
        !jump.on || (jump.on->index < definition_.guards.size() && definition_.guards[jump.on->index].mode == jump.to);
    if (!guard_fits || jump.to.index >= definition_.modes.size() ||
        (jump.event && jump.event->index >= definition_.event_kinds.size())) {
      refuse_jump();
    }
    MemberState& member = states_[index];
    member.mode = jump.to;
    member.queue = jump.to.index;
    member.program = &model_.programs[jump.to.index];
    member.on_guard = jump.on ? model_.guard_places[jump.on->index] : no_guard;
    member.tangential = jump.tangential;
    return !jump.event || states_.record_event(index, jump.event->index) ||
           states_.fail(index, MemberStatus::too_many_events);
  }

  const CompiledModel& model_;
  const Model::Definition& definition_;
  MemberStates& states_;
};

}  // namespace

std::unique_ptr<Dynamics> callback_dynamics(const CompiledModel& model, MemberStates& states) {
  return std::make_unique<CallbackDynamics>(model, states);
}

}  // namespace carom::hybrid
