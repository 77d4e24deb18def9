#include "numerics/block_series.hpp"

#include <cmath>
#include <utility>

namespace carom {
namespace {

void add_to(BlockSeries::Integrals& sum, const BlockSeries::Integrals& terms) {
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += terms[k];
}

}  // namespace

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

BlockSeries::Integrals BlockSeries::total(Integrals open) const {
  for (const Integrals& block : blocks_) add_to(open, block);
  return open;
}

std::optional<double> BlockSeries::standard_error(const Statistic& statistic, double duration) const {
  if (blocks_.size() < 4) return std::nullopt;
  const auto count = static_cast<double>(blocks_.size());
  double mean = 0;
  for (const Integrals& block : blocks_) mean += statistic(block) / count;
  double squares = 0;
  for (const Integrals& block : blocks_) {
    const double deviation = statistic(block) - mean;
    squares += deviation * deviation;
  }
  return std::sqrt(squares / (count - 1) * length_ / duration);
}

}  // namespace carom
