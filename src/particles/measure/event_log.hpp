#pragma once

#include <span>
#include <vector>

#include "carom/particles/event.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Turns the state's records into events, in the order of strict time, and empties them.
std::vector<Event> take_events(State& state);

/// An event that gives a particle the flight that it has at the epoch's start.
Event event_at_epoch_start(const State& state, Index id, Event::Kind kind);

/// What can change in a ball between two epochs.
struct BallMotion {
  std::int32_t label;
  Vec3 velocity;
  Vec3 spin;
  bool is_asleep;
  bool operator==(const BallMotion&) const = default;
};

std::vector<BallMotion> motions_now(const State& state);

/// An event for each particle whose motion at the epoch's start differs from what it was `before`. A particle
/// that was not there then gets none.
std::vector<Event> imposed_events(const State& state, std::span<const BallMotion> before);

}  // namespace carom
