#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "particles/schedule/tiled/departure.hpp"
#include "particles/schedule/tiled/sketch_scan.hpp"

// The stage of a prediction that follows the scan, and is nearly always the last: the exact contact time with the
// neighbour that has the least bound. It is compiled for several instruction sets and chosen at run time.
namespace carom {

/// The likeliest neighbour of each particle in a batch, in columns.
struct LikeliestHits {
  static constexpr std::size_t capacity = PairBatch::capacity;

  /// It is the particle's own flight if no neighbour can be hit.
  std::array<const Flight*, capacity + most_flight_lanes> flight{};
  /// The pairs' contact factors, which are read only if the sizes are not additive.
  alignas(64) std::array<double, capacity> contact_factor{};

  /// The kernel writes these: the earlier of the hit and the exit from the shell, and for how long after that nothing
  /// else can happen, in the sketches' unit of time. That delay is negative if another neighbour may be hit as soon.
  alignas(64) std::array<double, capacity> time{};
  alignas(64) std::array<float, capacity> quiet{};
};

using LikeliestKernel = void (*)(LikeliestHits& hits, std::size_t count, const Departures& departures,
                                 const Scans& scans, const SketchScale& scale, const EpochParameters& epoch);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<LikeliestKernel> likeliest_kernels(int dimensions);

}  // namespace carom
