#pragma once

#include <cstdint>

#include "core/archive.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// What sleep remembers from one epoch to the next, apart from who is asleep, which the flights tell.
/// protocol/sleep.hpp has the logic that reads and updates it.
struct SleepState {
  /// The time of the start, or of the latest imposed change.
  double disturbed_at = 0;
  /// When the latest epoch that had sleepers ended.
  double slept_until = -never;
  /// The time between two reviews, or zero before the first.
  double interval = 0;
  /// The tally's count of events at the latest review.
  std::int64_t events = 0;

  void transfer(Archive& archive) { archive(disturbed_at, slept_until, interval, events); }
};

}  // namespace carom
