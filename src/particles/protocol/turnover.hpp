#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "particles/state/state.hpp"

// Sinks and sources. A ball is absorbed at the exact time of its hit, but the arrays close up only between two epochs.
// Balls are inserted there too, where all are level in time and an overlap can be tested. That takes a pass over the
// particles, so a large system gets its new balls in batches.
namespace carom {

/// How long sinks and sources let an epoch last.
double plan_turnover(State& state);

/// Drops the particles that have been absorbed in the epoch that has just ended, which lasted `length`.
void remove_absorbed(State& state, double length);

/// What the sources have done between two epochs.
struct Insertions {
  /// The id of each particle that has come in, and the index of its source.
  std::vector<std::pair<Index, std::int32_t>> arrivals;
  /// This is set if a source has fallen hopelessly behind.
  std::optional<std::string> fault;
};

/// Inserts the balls that are due, as far as they find room.
Insertions insert_balls(State& state);

}  // namespace carom
