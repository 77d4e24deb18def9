#pragma once

#include <span>

#include "collide/flight.hpp"
#include "particles/schedule/tiled/shell_search.hpp"
#include "particles/schedule/tiled/sketch.hpp"
#include "particles/schedule/tiled/slot.hpp"

namespace carom {

/// Fetches the next tile's particles into the cache while the present tile is worked on. The busiest loops fetch one in
/// each round, since a burst would have to wait for memory.
struct Lookahead {
  std::span<const Index> upcoming;
  const Slot* slots = nullptr;
  const Flight* flights = nullptr;
  const Sketch* sketches = nullptr;
  const Shell* shells = nullptr;

  void fetch_one() {
    if (upcoming.empty()) return;
    constexpr int second_level = 2;
    const Index slot = upcoming.front();
    __builtin_prefetch(slots + slot, 0, second_level);
    __builtin_prefetch(flights + slot, 0, second_level);
    __builtin_prefetch(sketches + slot, 0, second_level);
    __builtin_prefetch(shells + slot, 0, second_level);
    upcoming = upcoming.subspan(1);
  }
};

}  // namespace carom
