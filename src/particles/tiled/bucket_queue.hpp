#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "particles/event.hpp"

namespace carom {

/// A tile's pending events, nearly in time order, at a constant cost for each. Order affects only how much is undone.
/// A bucket with a few events comes out as it lies. One that is crowded, or that gains events while it is being
/// emptied, becomes a heap: in a cluster, most of a window's events fall in the current bucket.
class BucketQueue {
 public:
  struct Entry {
    double time;
    Index particle;
    std::uint32_t next;
  };

  void reset(double start, double end, std::size_t bucket_count) {
    start_ = start;
    end_ = end;
    buckets_per_time_ = std::min(static_cast<double>(bucket_count) / (end - start), 1e300);
    heads_.assign(bucket_count + 1, none);
    entries_.clear();
    current_.clear();
    next_bucket_ = 0;
  }

  /// Ignores a time past the window's end.
  void push(Index particle, double time) {
    if (time >= end_) return;
    const auto bucket = static_cast<std::size_t>(static_cast<std::int64_t>((time - start_) * buckets_per_time_));
    if (bucket >= next_bucket_) {
      entries_.push_back({time, particle, heads_[bucket]});
      heads_[bucket] = static_cast<std::uint32_t>(entries_.size() - 1);
      return;
    }
    order_current();
    current_.push_back({time, particle, none});
    std::ranges::push_heap(current_, Later());
  }

  std::optional<Entry> pop() {
    while (current_.empty()) {
      if (next_bucket_ == heads_.size()) return std::nullopt;
      for (std::uint32_t at = heads_[next_bucket_++]; at != none; at = entries_[at].next) {
        current_.push_back(entries_[at]);
      }
      ordered_ = false;
      if (current_.size() > crowded) order_current();
    }
    if (ordered_) std::ranges::pop_heap(current_, Later());
    const Entry entry = current_.back();
    current_.pop_back();
    return entry;
  }

  /// The particle that is likely to come `distance` pops after the next, for prefetching.
  [[nodiscard]] std::optional<Index> upcoming(std::size_t distance) const {
    if (distance >= current_.size()) return std::nullopt;
    return current_[ordered_ ? distance : current_.size() - 1 - distance].particle;
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr std::size_t crowded = 32;

  struct Later {
    bool operator()(const Entry& a, const Entry& b) const { return a.time > b.time; }
  };

  void order_current() {
    if (!ordered_) std::ranges::make_heap(current_, Later());
    ordered_ = true;
  }

  double start_ = 0;
  double end_ = 0;
  double buckets_per_time_ = 0;
  std::vector<std::uint32_t> heads_;
  std::vector<Entry> entries_;
  std::size_t next_bucket_ = 0;
  std::vector<Entry> current_;
  bool ordered_ = false;
};

}  // namespace carom
