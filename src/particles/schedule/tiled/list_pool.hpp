#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "core/big_vector.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// Memory for neighbour lists of any length. Nothing is given back until clear(), which keeps the blocks for reuse.
template <class Element>
class PoolOf {
 public:
  /// What is left of one thread's page.
  using Cursor = std::span<Element>;

  explicit PoolOf(std::size_t particles) : block_size_(std::clamp<std::size_t>(particles, page, 256 * page)) {}

  /// Invalidates every list and cursor.
  void clear() {
    used_blocks_ = 0;
    unused_ = {};
  }

  /// Lists keep the alignment of a cache line if `size` is a multiple of one.
  Element* take(std::size_t size, Cursor& cursor) {
    if (cursor.size() < size) cursor = take_page(std::max(size, page));
    Element* list = cursor.data();
    cursor = cursor.subspan(size);
    return list;
  }

 private:
  static constexpr std::size_t page = 8192;

  Cursor take_page(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (unused_.size() < size) {
      if (used_blocks_ == blocks_.size()) blocks_.emplace_back();
      BigVector<Element>& block = blocks_[used_blocks_++];
      if (block.size() < size) block = BigVector<Element>(std::max(size, block_size_));
      unused_ = block;
    }
    const Cursor taken = unused_.first(size);
    unused_ = unused_.subspan(size);
    return taken;
  }

  std::size_t block_size_;
  std::mutex mutex_;
  std::vector<BigVector<Element>> blocks_;
  std::size_t used_blocks_ = 0;
  Cursor unused_;
};

using ListPool = PoolOf<Index>;

}  // namespace carom
