#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/archive.hpp"

namespace carom {

/// Adds `terms` to `sums`, element by element.
inline void add_to(std::span<double> sums, std::span<const double> terms) {
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += terms[k];
}

/// The time integrals of several quantities over consecutive blocks of equal length, from which averages get their
/// error bars. Whenever there are 64 blocks, neighbours merge and the block length doubles. So the memory is bounded, a
/// long run has 32 to 63 blocks, and the boundaries of the blocks do not depend on when the run will end.
template <std::size_t Quantities>
class BlockSeries {
 public:
  /// The integrals over one block. Element 0 is the block's duration.
  using Integrals = std::array<double, Quantities>;

  BlockSeries(double start, double first_length) : start_(start), length_(first_length) {}

  /// The time at which the current block is to be closed.
  [[nodiscard]] double next_boundary() const { return start_ + static_cast<double>(blocks_.size() + 1) * length_; }

  [[nodiscard]] double length() const { return length_; }

  void close_block(const Integrals& integrals) {
    blocks_.reserve(most_blocks);
    blocks_.push_back(integrals);
    if (blocks_.size() < most_blocks) return;
    for (std::size_t k = 0; k < most_blocks / 2; ++k) {
      for (std::size_t index = 0; index < Quantities; ++index)
        blocks_[k][index] = blocks_[2 * k][index] + blocks_[2 * k + 1][index];
    }
    blocks_.resize(most_blocks / 2);
    length_ *= 2;
  }

  /// The blocks that have been closed, oldest first.
  [[nodiscard]] std::span<const Integrals> blocks() const { return blocks_; }
  [[nodiscard]] std::span<Integrals> blocks() { return blocks_; }

  [[nodiscard]] double start() const { return start_; }

  void transfer(Archive& archive) {
    archive(start_, length_);
    blocks_.resize(archive.count(blocks_.size(), sizeof(std::uint64_t)));
    for (Integrals& block : blocks_) transfer_block(archive, block);
  }

  /// A block is stored with its length. The quantities that an older checkpoint lacks are loaded as zeros.
  static void transfer_block(Archive& archive, Integrals& block) {
    const std::size_t count = archive.count(Quantities, sizeof(double));
    if (count > Quantities) throw Archive::Damaged("a block of averages is too long");
    archive.bytes(std::as_writable_bytes(std::span(block).first(count)));
    std::fill(block.begin() + count, block.end(), 0);
  }

 private:
  static constexpr std::size_t most_blocks = 64;

  double start_;
  double length_;
  std::vector<Integrals> blocks_;
};

}  // namespace carom
