#include "particles/schedule/tiled/bucket_queue.hpp"

namespace carom {

std::span<const BucketQueue::Entry> BucketQueue::collect(std::span<const Index> particles,
                                                         std::span<const Slot> slots) {
  if (collected_.size() <= particles.size()) collected_.resize(2 * particles.size() + 1);
  Entry* next = collected_.data();
  const double end = end_;
  for (const Index slot : particles) {
    *next = {slots[slot].time, slot};
    next += slots[slot].time < end ? 1 : 0;
  }
  return {collected_.data(), next};
}

void BucketQueue::distribute(std::span<const Entry> entries) {
  const double start = start_;
  const double buckets_per_time = buckets_per_time_;
  for (const Entry& entry : entries) {
    const auto bucket = static_cast<std::uint32_t>((entry.time - start) * buckets_per_time);
    if (bucket < next_bucket_) [[unlikely]] {
      push_current(entry);
    } else {
      buckets_[bucket].push_back(entry);
    }
  }
}

void BucketQueue::push(std::span<const Index> particles, std::span<const Slot> slots) {
  distribute(collect(particles, slots));
}

void BucketQueue::fill(double start, double end, std::span<const Index> residents, std::span<const Slot> slots) {
  start_ = start;
  end_ = end;
  const std::span<const Entry> entries = collect(residents, slots);
  first_size_ = entries.size();

  // The events of one batch are carried out without seeing each other's results, so a batch should involve only a small
  // share of the tile's particles.
  const std::size_t fewest_buckets = std::clamp<std::size_t>(first_size_ / 4, 4, 40);
  constexpr std::size_t entries_per_bucket = 40;
  bucket_count_ = std::max(first_size_ / entries_per_bucket, fewest_buckets);
  buckets_per_time_ = std::min((static_cast<double>(bucket_count_) - 0.01) / (end - start), 1e300);
  buckets_.resize(std::max(buckets_.size(), bucket_count_));
  for (std::vector<Entry>& bucket : std::span(buckets_).first(bucket_count_)) bucket.clear();
  current_.clear();
  is_heap_ = false;
  next_bucket_ = 0;
  distribute(entries);
}

std::span<BucketQueue::Entry> BucketQueue::pop_batch() {
  constexpr std::size_t crowded = 96;
  constexpr std::size_t batch_from_heap = 32;
  batch_.clear();
  if (!is_heap_) {
    // Events that the last bucket has caused are taken together with the next bucket. If some lag further behind than
    // that, they are worked off first, on their own.
    const auto lags = [&](const Entry& entry) {
      return (entry.time - start_) * buckets_per_time_ + 1 < static_cast<double>(next_bucket_);
    };
    for (bool goes_on = std::ranges::none_of(current_, lags); goes_on && next_bucket_ < bucket_count_;
         goes_on = current_.empty()) {
      const std::vector<Entry>& bucket = buckets_[next_bucket_++];
      current_.insert(current_.end(), bucket.begin(), bucket.end());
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
