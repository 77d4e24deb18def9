#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/archive.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// Notices when the clock stalls in endless events, as in a closed ring of touching balls. It cuts an epoch into fixed
/// ticks and counts the events in each, leaving out those that were undone. So its verdict does not depend on the
/// scheduler.
class StallWatch {
 public:
  StallWatch() = default;

  /// More than `spare` events and a thousand for each particle in one tick are a stall.
  StallWatch(double tick, std::int64_t spare, std::size_t particles)
      : tick_(tick), limit_(spare + 1000 * static_cast<std::int64_t>(particles)) {}

  [[nodiscard]] double tick() const { return tick_; }
  [[nodiscard]] std::int64_t limit() const { return limit_; }
  /// The events so far in the current tick.
  [[nodiscard]] std::int64_t events() const { return events_; }

  /// When the tick that holds `time` begins.
  [[nodiscard]] double tick_start(double time) const { return tick_ == never ? 0 : std::floor(time / tick_) * tick_; }

  /// Counts events in the tick that holds `time`, which never decreases.
  void count(double time, std::int64_t events) {
    if (time >= tick_end_) {
      tick_end_ = tick_start(time) + tick_;
      events_ = 0;
    }
    events_ += events;
  }

  /// Whether so many more events, if they all fell in the current tick, would be a stall.
  [[nodiscard]] bool stalls_after(std::int64_t events) const { return events_ + events > limit_; }

  void transfer(Archive& archive) { archive(tick_, limit_, tick_end_, events_); }

 private:
  double tick_ = never;
  std::int64_t limit_ = 0;
  double tick_end_ = 0;
  std::int64_t events_ = 0;
};

}  // namespace carom
