#include "particles/tiled/bucket_queue.hpp"

#include "particles/tiled/knob.hpp"

namespace carom {

void BucketQueue::fill(double start, double end, std::span<const Index> members, std::span<const Slot> slots) {
  constexpr std::size_t prefetch_distance = 24;
  count_ = 0;
  reserve(members.size() + 1);
  for (std::size_t k = 0; k < members.size(); ++k) {
    __builtin_prefetch(&slots[members[std::min(k + prefetch_distance, members.size() - 1)]]);
    const double time = slots[members[k]].time;
    entries_[count_] = {time, members[k], none};
    count_ += time < end ? 1 : 0;
  }

  // The events of one batch do not see each other, so it may involve only a small share of the particles.
  static const auto fewest_buckets = static_cast<std::size_t>(knob("FEWEST", 40));
  static const auto entries_per_bucket = static_cast<std::size_t>(knob("PER_BUCKET", 40));
  const std::size_t buckets = std::max(count_ / entries_per_bucket, fewest_buckets);
  start_ = start;
  end_ = end;
  buckets_per_time_ = std::min((static_cast<double>(buckets) - 0.01) / (end - start), 1e300);
  bucket_count_ = bucket_of(end) - 1;
  heads_.assign(bucket_count_ + 2, none);
  for (std::uint32_t at = 0; at < count_; ++at) entries_[at].next = std::exchange(heads_[bucket_of(entries_[at].time)], at);
  current_.clear();
  is_heap_ = false;
  next_bucket_ = 0;
}

std::span<BucketQueue::Entry> BucketQueue::pop_batch() {
  static const auto crowded = static_cast<std::size_t>(knob("CROWDED", 96));
  static const auto batch_from_heap = static_cast<std::size_t>(knob("HEAP", 32));
  batch_.clear();
  if (!is_heap_) {
    // What the last bucket has caused joins the next one. A chain of events that falls further behind goes on alone.
    const auto lags = [&](const Entry& entry) { return bucket_of(entry.time) + 1 < next_bucket_; };
    for (bool goes_on = std::ranges::none_of(current_, lags); goes_on && next_bucket_ < bucket_count_;
         goes_on = current_.empty()) {
      for (std::uint32_t at = heads_[next_bucket_++]; at != none; at = entries_[at].next)
        current_.push_back(entries_[at]);
    }
    if (current_.size() <= crowded) {
      batch_.swap(current_);
      return batch_;
    }
    std::ranges::make_heap(current_, Later());
  }
  while (batch_.size() < batch_from_heap && !current_.empty()) {
    std::ranges::pop_heap(current_, Later());
    batch_.push_back(current_.back());
    current_.pop_back();
  }
  is_heap_ = !current_.empty();
  return batch_;
}

}  // namespace carom
