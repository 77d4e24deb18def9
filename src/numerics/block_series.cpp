#include "numerics/block_series.hpp"

#include <utility>

namespace carom {

void add_to(std::span<double> sums, std::span<const double> terms) {
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += terms[k];
}

void BlockSeries::close_block(Integrals integrals) {
  constexpr std::size_t most_blocks = 64;
  blocks_.push_back(std::move(integrals));
  if (blocks_.size() < most_blocks) return;
  for (std::size_t k = 0; k < most_blocks / 2; ++k) {
    add_to(blocks_[2 * k], blocks_[2 * k + 1]);
    blocks_[k].swap(blocks_[2 * k]);
  }
  blocks_.resize(most_blocks / 2);
  length_ *= 2;
}

}  // namespace carom
