#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "particles/schedule/tiled/slot.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// The priority queue of one tile. It sorts events into buckets of equal time, at a constant cost for each, and hands
/// them out in batches that are only nearly in time order. That is enough, because a wrong order costs some undoing and
/// never changes the result.
///
/// A bucket with few events is handed out unsorted. A crowded one is made into a heap first: in a dense cluster, most
/// of a window's events fall in the current bucket.
class BucketQueue {
 public:
  struct Entry {
    double time;
    Index slot;
  };

  /// Starts a window from `start` to `end`, with the next event of each of the tile's residents.
  void fill(double start, double end, std::span<const Index> residents, std::span<const Slot> slots);

  /// How many of the residents had an event in the window.
  [[nodiscard]] std::size_t first_size() const { return first_size_; }

  /// Adds the particles' events, unless they are past the window's end.
  void push(std::span<const Index> particles, std::span<const Slot> slots);
  void push(const Entry& entry) {
    if (entry.time < end_) distribute({&entry, 1});
  }

  /// Puts back an event of the last batch that has to wait for another.
  void push_current(const Entry& entry) {
    current_.push_back(entry);
    if (is_heap_) std::ranges::push_heap(current_, Later());
  }

  /// The result is empty when no events are left, and is valid until the next call.
  std::span<Entry> pop_batch();

 private:
  struct Later {
    bool operator()(const Entry& a, const Entry& b) const { return a.time > b.time; }
  };

  /// Returns an entry for each of these particles whose next event is inside the window.
  std::span<const Entry> collect(std::span<const Index> particles, std::span<const Slot> slots);
  void distribute(std::span<const Entry> entries);

  double start_ = 0;
  double end_ = 0;
  double buckets_per_time_ = 0;
  /// Only the first `bucket_count_` are in use. The others keep their memory for another tile.
  std::vector<std::vector<Entry>> buckets_;
  std::size_t bucket_count_ = 0;
  std::vector<Entry> collected_;
  std::size_t first_size_ = 0;
  std::size_t next_bucket_ = 0;
  /// Events that are due before the next bucket.
  std::vector<Entry> current_;
  bool is_heap_ = false;
  std::vector<Entry> batch_;
};

}  // namespace carom
