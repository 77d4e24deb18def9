#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

#include "collide/flight.hpp"
#include "core/big_vector.hpp"
#include "particles/schedule/tiled/neighbourhood.hpp"
#include "particles/schedule/tiled/slot.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// A flight that an event in the present window has ended. It is kept so that the event can be undone, and so that a
/// neighbour that lags behind can still find its collision with this flight. It begins like a Flight, so the same
/// kernels can load both; the radius gives way to two numbers, since it is constant.
struct alignas(64) ClosedFlight {
  Vec3 position;
  Vec3 velocity;
  double time;
  /// The number in the log of the same particle's flight before this one.
  std::uint32_t past;
  /// The partner in the event that ended this flight.
  Partner partner;

  [[nodiscard]] Flight with_radius(double radius) const { return {position, velocity, time, radius}; }
};

static_assert(sizeof(ClosedFlight) == sizeof(Flight) && offsetof(ClosedFlight, time) == offsetof(Flight, time));

/// The undo log of optimistic (Time Warp) execution: every flight that has ended in the present window, with the side
/// state that its particle had. Each particle's entries form a chain from its Slot backwards in time.
///
/// Threads take whole pages of entries, so they seldom touch shared memory. Entries are numbered from 1 after a
/// restart, and no number is given twice, so a number also tells whether a particle has had an event since.
class FlightLog {
 public:
  /// One thread's place in the log.
  struct Cursor {
    std::uint32_t next = 0;
    std::uint32_t end = 0;
  };

  /// What an event between two particles has found and done, in an epoch that has bands.
  struct BandNote {
    BandId band_before;
    PairEvent kind;
  };

  /// It logs the particles of `neighbourhood`, and has room for about so many `entries`.
  FlightLog(Neighbourhood& neighbourhood, double entries, int workers)
      : epoch_(neighbourhood.epoch()),
        flights_(neighbourhood.flights),
        side_(neighbourhood.side),
        slots_(neighbourhood.slots) {
    const double pages = entries / page + 2 * workers;
    constexpr std::size_t most_pages = half_the_numbers / page;
    entries_.resize(static_cast<std::size_t>(std::min<double>(pages, most_pages)) * page);
  }

  /// Empties the log, and lends out its memory, which is idle until the next window.
  std::span<std::byte> restart() {
    // The epoch may have begun with another pair rule.
    side_entries_.width = side_.width;
    side_entries_.values.resize(side_.width * entries_.size());
    notes_.resize(epoch_.bands ? entries_.size() : 0);
    first_number_ = 1;
    used_.store(0, std::memory_order_relaxed);
    return std::as_writable_bytes(std::span(entries_));
  }

  /// Whether another window could use up the numbers.
  [[nodiscard]] bool needs_restart() const { return first_number_ + used() > half_the_numbers; }

  /// Empties the log for the next window. Every cursor becomes invalid.
  void clear() {
    first_number_ += static_cast<std::uint32_t>(used());
    used_.store(0, std::memory_order_relaxed);
  }

  /// Makes room for the entries of one event. Returns false if the log is full.
  bool reserve(Cursor& cursor) {
    if (cursor.end - cursor.next >= 2) return true;
    const std::size_t first = used_.fetch_add(page, std::memory_order_relaxed);
    if (first >= entries_.size()) return false;
    cursor = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(first + page)};
    return true;
  }

  /// Logs a particle's flight and side state, before an event with `partner` changes them.
  void close(Index slot, Partner partner, Cursor& cursor) {
    const Flight& flight = flights_[slot];
    // The log is written once from end to end, so each entry would otherwise wait for memory.
    __builtin_prefetch(&entries_[std::min(cursor.next + 24, cursor.end - 1)], 1);
    entries_[cursor.next] = {flight.position, flight.velocity, flight.time, slots_[slot].past, partner};
    if (side_entries_.width > 0) [[unlikely]]
      copy_side(side_.at(slot), side_entries_.at(cursor.next));
    slots_[slot].past = first_number_ + cursor.next++;
  }

  /// Undoes close(), and with it everything that the event did to this particle.
  void reopen(Index slot) {
    const std::uint32_t entry = slots_[slot].past - first_number_;
    flights_[slot] = entries_[entry].with_radius(flights_[slot].radius);
    std::ranges::copy(side_entries_.at(entry), side_.at(slot).begin());
    slots_[slot].past = entries_[entry].past;
  }

  const ClosedFlight& operator[](std::uint32_t number) const { return entries_[number - first_number_]; }
  [[nodiscard]] std::span<const double> side_of(std::uint32_t number) const {
    return side_entries_.at(number - first_number_);
  }
  /// The note on the event that has ended that flight.
  [[nodiscard]] BandNote& note_on(std::uint32_t number) { return notes_[number - first_number_]; }

 private:
  /// A copy of unknown length is a library call, which costs more than the three numbers of a spin.
  static void copy_side(std::span<const double> from, std::span<double> to) {
    if (from.size() == 3) {
      std::memcpy(to.data(), from.data(), 3 * sizeof(double));
    } else {
      std::ranges::copy(from, to.begin());
    }
  }

  static constexpr std::uint32_t page = 256;
  static constexpr std::uint32_t half_the_numbers = UINT32_MAX / 2;

  [[nodiscard]] std::size_t used() const { return std::min(used_.load(std::memory_order_relaxed), entries_.size()); }

  const EpochParameters& epoch_;
  std::span<Flight> flights_;
  SideState& side_;
  std::span<Slot> slots_;

  BigVector<ClosedFlight> entries_;
  /// The side state that each entry's flight had.
  SideState side_entries_;
  BigVector<BandNote> notes_;
  std::uint32_t first_number_ = 1;
  alignas(64) std::atomic<std::size_t> used_{0};
};

}  // namespace carom
