#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "collide/contact_kernel.hpp"
#include "collide/flight.hpp"
#include "particles/schedule/tiled/band_lists.hpp"

// The exact times of a particle's events with all its neighbours, in an epoch that has bands. This serves wherever
// BandBounds do not. It is compiled for several instruction sets, and chosen at run time.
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

/// Both choose the nearest periodic images at the time `from`.
struct BandScanKernel {
  BandScan (*scan)(const Flight& own, const BandList& list, const Flight* flights, double from,
                   const EpochParameters& epoch);
  /// Times the first `count` pairs, whose `contact_distance` is not read, each in its band. All are padded.
  void (*time_pairs)(PairBatch& pairs, const Band* const* bands, std::size_t count, const EpochParameters& epoch);
};

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<BandScanKernel> band_scan_kernels(int dimensions);

}  // namespace carom
