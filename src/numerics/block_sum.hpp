#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

// The inner loop of an ExactSum of many terms, compiled for several instruction sets and chosen at run time.
namespace carom {

/// The number of terms in a block is a multiple of the first, and at most the second.
inline constexpr std::size_t block_sum_multiple = 8;
inline constexpr std::size_t most_block_terms = 256;

/// Finds two `parts` whose sum is exactly that of the `terms`. Returns false if the terms differ too much in size.
using BlockSumKernel = bool (*)(std::span<const double> terms, std::array<double, 2>& parts);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<BlockSumKernel> block_sum_kernels();

}  // namespace carom
