#include "equations/running/routine_instants.hpp"

#include <bit>

namespace carom::equations {

using hybrid::Interruption;

bool RoutineInstants::is_routine(const Interruption& interruption) {
  const hybrid::MemberState& state = states_[interruption.member];
  const Member& member = members_[interruption.member];
  return interruption.guard && member.situation != nullptr && state.steps_left > 0 && state.time < state.horizon &&
         state.events + Shortcuts::most_firings <= states_.integration().max_events &&
         !member.progress.is_in_pile(state.time);
}

/// Replays a shortcut for the `candidates`, which are places in the list. Returns those that it fits.
hybrid::LaneSet RoutineInstants::take_shortcut(const Shortcut& shortcut, std::span<const Interruption> all,
                                               hybrid::LaneSet candidates) {
  const Interruption& first = all[std::countr_zero(candidates)];
  group_.program = states_[first.member].program;
  group_.step = first.step;
  group_.share = share_of_error(*group_.program, states_.integration().tolerance);
  group_.size = 0;
  for (hybrid::LaneSet rest = candidates; rest != 0; rest &= rest - 1) {
    const Interruption& interruption = all[std::countr_zero(rest)];
    double* const values = states_.values(interruption.member).data();
    values[time_symbol_] = states_[interruption.member].time;
    group_.lanes[group_.size] = interruption.lane;
    group_.values[group_.size++] = values;
  }
  hybrid::LaneSet fitted = 0;
  hybrid::LaneSet passed = replay_.run(shortcut.trace, group_);
  double* const* values = group_.values.data();
  for (hybrid::LaneSet rest = candidates; passed != 0; rest &= rest - 1, passed >>= 1U, ++values) {
    if ((passed & 1U) == 0) continue;
    fitted |= rest & -rest;
    account_for(shortcut, all[std::countr_zero(rest)].member, *values);
  }
  return fitted;
}

/// Does for a replayed instant what the full work does besides its arithmetic.
void RoutineInstants::account_for(const Shortcut& shortcut, std::size_t index, double* values) {
  hybrid::MemberState& state = states_[index];
  Member& member = members_[index];
  const double time = state.time;
  for (const auto& [symbol, value] : shortcut.changes) values[symbol] = value;
  member.progress.begin_pile(time, 1 + static_cast<double>(shortcut.firings.size()));
  for (const auto& [transition, acts] : shortcut.firings) {
    member.last_fired = transition;
    member.last_firing = time;
    if (!acts) continue;
    member.progress.add_event(time);
    states_.record_event(index, transition->kind);
  }
  member.triggers.pass_instant(time);
  member.situation = shortcut.next;
  follow(*shortcut.next->regime, state);
}

hybrid::LaneSet RoutineInstants::resume(std::span<const Interruption> all) {
  hybrid::LaneSet waiting = 0;
  for (std::size_t place = 0; place < all.size(); ++place) waiting |= (is_routine(all[place]) ? 1U : 0U) << place;
  hybrid::LaneSet resumed = 0;
  while (waiting != 0) {
    const Interruption& first = all[std::countr_zero(waiting)];
    const Situation* const situation = members_[first.member].situation;
    hybrid::LaneSet alike = 0;
    for (hybrid::LaneSet rest = waiting; rest != 0; rest &= rest - 1) {
      const Interruption& other = all[std::countr_zero(rest)];
      if (*other.guard == *first.guard && members_[other.member].situation == situation) alike |= rest & -rest;
    }
    waiting &= ~alike;
    for (const Shortcut& shortcut : situation->shortcuts) {
      if (shortcut.guard == first.guard && (alike & ~resumed) != 0)
        resumed |= take_shortcut(shortcut, all, alike & ~resumed);
    }
  }
  return resumed;
}

}  // namespace carom::equations
