#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "collide/flight.hpp"
#include "core/big_vector.hpp"
#include "particles/event.hpp"
#include "particles/tiled/slot.hpp"

namespace carom {

/// A flight that an event in this window has ended. With it, the event can be undone or worked out again.
struct alignas(64) ClosedFlight {
  Vec3 position;
  Vec3 velocity;
  double time;
  /// The same particle's flight before this one.
  std::uint32_t past;
  /// Of the event that ended it.
  Partner partner;

  [[nodiscard]] Flight with_radius(double radius) const { return {position, velocity, time, radius}; }
};

/// The flights closed in one window. Threads take pages of entries; memory is touched only as far as they get.
class FlightLog {
 public:
  /// One thread's place in the log.
  struct Cursor {
    std::uint32_t next = 0;
    std::uint32_t end = 0;
  };

  FlightLog(double entries, int workers) {
    const double pages = entries / page + 2 * workers;
    entries_.resize(static_cast<std::size_t>(std::min<double>(pages, UINT32_MAX / page)) * page);
  }

  /// Invalidates every cursor.
  void clear() { used_.store(0, std::memory_order_relaxed); }

  /// Makes room for the entries of one event. Returns false if the log is full.
  bool reserve(Cursor& cursor) {
    if (cursor.end - cursor.next >= 2) return true;
    const std::size_t first = used_.fetch_add(page, std::memory_order_relaxed);
    if (first >= entries_.size()) return false;
    cursor = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(first + page)};
    return true;
  }

  void close(const Flight& flight, Slot& slot, Partner partner, Cursor& cursor) {
    entries_[cursor.next] = {flight.position, flight.velocity, flight.time, slot.past, partner};
    slot.past = cursor.next++;
  }

  /// Undoes close(), and with it everything that the event did to this particle.
  void reopen(Flight& flight, Slot& slot) const {
    const ClosedFlight& closed = entries_[slot.past];
    flight = closed.with_radius(flight.radius);
    slot.past = closed.past;
  }

  const ClosedFlight& operator[](std::uint32_t entry) const { return entries_[entry]; }

 private:
  static constexpr std::uint32_t page = 256;

  BigVector<ClosedFlight> entries_;
  std::atomic<std::size_t> used_{0};
};

}  // namespace carom
