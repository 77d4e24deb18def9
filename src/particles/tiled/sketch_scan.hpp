#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "particles/tiled/slot.hpp"

// The inner loop of prediction, compiled for several instruction sets and chosen at run time. It only bounds contact
// times, so unlike the rules it may round differently on each.
namespace carom {

/// One particle's sketch against those of its neighbours. Delays count from its sketch's moment.
struct Scan {
  Index slot;
  /// A neighbour that is known not to be ahead, or the particle itself.
  Index level_with;

  /// The neighbour with the least bound on its delay; the particle itself if none can be hit.
  Index likeliest;
  /// The least bound of all the others.
  float next_bound;
  /// Where the bounds of all its neighbours begin.
  std::uint32_t first_bound;
};

/// Neighbours whose sketch is no earlier than that of the scan's particle: bit k stands for `neighbours[k]`.
struct MaybeAhead {
  const Index* neighbours;
  std::uint32_t bits;
  std::uint32_t scan;
};

/// Completes the scans. `bounds` needs room for every list with its padding, and `ahead` for one more than the lists
/// have entries. Returns how many of `ahead` it has written.
using ScanKernel = std::size_t (*)(const Slot* slots, const SketchScale& scale, std::span<Scan> scans, float* bounds,
                                   MaybeAhead* ahead);

/// For every instruction set that this processor has, the fastest first.
std::vector<ScanKernel> scan_kernels(const Space& space);

}  // namespace carom
