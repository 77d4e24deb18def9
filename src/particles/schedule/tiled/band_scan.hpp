#pragma once

#include <cstdint>
#include <vector>

#include "collide/flight.hpp"
#include "particles/schedule/tiled/band_lists.hpp"

// The inner loop of prediction in an epoch that has bands, compiled for several instruction sets and chosen at run
// time. Every captured neighbour has an event ahead, so sketches could rule few out, and all get their exact times.
namespace carom {

/// What the present flights of a particle's neighbours have in store for it.
struct BandScan {
  /// The two earliest events, and the place in the list of the neighbour that has the first.
  double first;
  double second;
  std::uint32_t place;
  /// The latest time at which one of those flights, or the particle's own, has begun.
  double latest_start;
};

/// The nearest periodic images are chosen at the time `from`.
using BandScanKernel = BandScan (*)(const Flight& own, const BandList& list, const Flight* flights, double from,
                                    const EpochParameters& epoch);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<BandScanKernel> band_scan_kernels(int dimensions);

}  // namespace carom
