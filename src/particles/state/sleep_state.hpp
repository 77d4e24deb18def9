#pragma once

#include <cstdint>
#include <vector>

#include "core/archive.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// What sleep remembers from one epoch to the next, apart from who is asleep, which the flights tell.
/// protocol/sleep.hpp has the logic that reads and updates it.
struct SleepState {
  /// A ball has stayed close to `place` ever `since` that time.
  struct Anchor {
    Vec3 place{};
    double since = 0;
  };

  /// These go by id. There are none until the first review after a change.
  std::vector<Anchor> anchors;
  /// The time of the start, or of the latest imposed change.
  double disturbed_at = 0;
  /// When the latest epoch that had sleepers ended.
  double slept_until = -never;
  /// The time between two reviews, or zero before the first.
  double interval = 0;
  /// The tally's count of events at the latest review.
  std::int64_t events = 0;

  /// Makes every ball wake, and prove anew that it is at rest.
  void disturb(double time) {
    disturbed_at = time;
    anchors.clear();
  }

  void transfer(Archive& archive) {
    archive.in_bulk(anchors);
    archive(disturbed_at, slept_until, interval, events);
  }
};

}  // namespace carom
