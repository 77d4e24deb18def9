#pragma once

#include <algorithm>
#include <span>

#include "collide/flight.hpp"
#include "particles/schedule/tiled/shell_search.hpp"
#include "particles/schedule/tiled/sketch.hpp"
#include "particles/schedule/tiled/slot.hpp"

namespace carom {

/// Fetches the next tile into the cache while the present one is worked on. The busiest loops each fetch a little in
/// every round, since a burst would have to wait for memory.
struct Lookahead {
  /// What is still to be fetched: the tile's particles, and the sketches of all that can be their neighbours.
  std::span<const Index> residents;
  std::span<SlotRun> vicinity;

  const Slot* slots = nullptr;
  const Flight* flights = nullptr;
  const Shell* shells = nullptr;
  const Sketch* sketches = nullptr;

  void fetch_resident() {
    if (residents.empty()) return;
    const Index slot = residents.front();
    __builtin_prefetch(slots + slot, 0, second_level);
    __builtin_prefetch(flights + slot, 0, second_level);
    __builtin_prefetch(shells + slot, 0, second_level);
    residents = residents.subspan(1);
  }

  /// Fetches two cache lines.
  void fetch_sketches() {
    if (vicinity.empty()) return;
    SlotRun& run = vicinity.front();
    __builtin_prefetch(sketches + run.begin, 0, second_level);
    __builtin_prefetch(sketches + std::min(run.begin + 2, run.end), 0, second_level);
    run.begin += 4;
    vicinity = vicinity.subspan(run.begin > run.end ? 1 : 0);
  }

  static constexpr int second_level = 2;
};

}  // namespace carom
