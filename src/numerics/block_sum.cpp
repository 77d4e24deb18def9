#include "numerics/block_sum.hpp"

#include <cmath>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/block_sum.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Adding and then subtracting a large number splits every term at the same binary place. The parts above that place add
// up without rounding, and a second split does the same for most of what is left (Rump, Ogita and Oishi 2008).
bool sum_block(std::span<const double> terms, std::array<double, 2>& parts) {
  const hn::CappedTag<double, block_sum_multiple> tag;
  auto sizes = hn::Zero(tag);
  for (std::size_t first = 0; first < terms.size(); first += hn::Lanes(tag))
    sizes = hn::Max(sizes, hn::Abs(hn::LoadU(tag, &terms[first])));
  const double largest = hn::GetLane(hn::MaxOfLanes(tag, sizes));
  if (!(largest > 0x1p-900 && largest < 0x1p900)) return false;

  const auto high_cut = hn::Set(tag, std::ldexp(1.5, std::ilogb(largest) + 10));
  const auto low_cut = high_cut * hn::Set(tag, 0x1p-43);
  auto high_sum = hn::Zero(tag);
  auto low_sum = hn::Zero(tag);
  auto dropped = hn::Zero(tag);
  for (std::size_t first = 0; first < terms.size(); first += hn::Lanes(tag)) {
    const auto term = hn::LoadU(tag, &terms[first]);
    const auto high = (term + high_cut) - high_cut;
    const auto rest = term - high;
    const auto low = (rest + low_cut) - low_cut;
    high_sum = high_sum + high;
    low_sum = low_sum + low;
    dropped = dropped + hn::Abs(rest - low);
  }
  parts = {hn::GetLane(hn::SumOfLanes(tag, high_sum)), hn::GetLane(hn::SumOfLanes(tag, low_sum))};
  return hn::GetLane(hn::SumOfLanes(tag, dropped)) == 0;
}

void choose_block_sum(BlockSumKernel& kernel) { kernel = sum_block; }

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_block_sum);

std::vector<BlockSumKernel> block_sum_kernels() {
  return kernels_of<BlockSumKernel>(HWY_DISPATCH_TABLE(choose_block_sum));
}

}  // namespace carom
#endif
