#pragma once

#include <vector>

#include "collide/contact_kernel.hpp"
#include "collide/pair_rule.hpp"
#include "particles/schedule/tiled/band_bounds.hpp"
#include "particles/schedule/tiled/band_scan.hpp"
#include "particles/schedule/tiled/departure.hpp"
#include "particles/schedule/tiled/likeliest.hpp"
#include "particles/schedule/tiled/shell_search.hpp"
#include "particles/schedule/tiled/sketch_scan.hpp"

namespace carom {

/// The tiled scheduler's inner loops, compiled for one instruction set. The table is chosen anew for each epoch, to
/// suit its dimension, its pair rule, and whether it has gravity or growth. So a loop holds only what the epoch needs.
struct Kernels {
  ContactKernel contacts;
  CollisionKernel collide;
  DepartureKernel departure;
  ScanKernel scan;
  LikeliestKernel likeliest;
  SearchKernels search;
  BandScanKernel band_scan;
  BandBoundKernel band_bounds;
};

/// A table for every instruction set that this processor has, the fastest first.
inline std::vector<Kernels> available_kernels(const EpochParameters& epoch) {
  const std::vector<ContactKernel> contacts = contact_kernels(epoch.dimensions);
  const std::vector<RuleKernels> collisions = epoch.pair_rule->kernels(epoch.dimensions);
  const std::vector<DepartureKernel> departures = departure_kernels(epoch.dimensions);
  const std::vector<ScanKernel> scans = scan_kernels(epoch);
  const std::vector<LikeliestKernel> likeliest = likeliest_kernels(epoch.dimensions);
  const std::vector<SearchKernels> searches = search_kernels(epoch.dimensions);
  const std::vector<BandScanKernel> band_scans = band_scan_kernels(epoch.dimensions);
  const std::vector<BandBoundKernel> band_bounds = band_bound_kernels(epoch.dimensions);
  std::vector<Kernels> all(contacts.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    all[k] = {contacts[k], collisions[k].in_batch, departures[k], scans[k], likeliest[k],
              searches[k], band_scans[k],          band_bounds[k]};
  }
  return all;
}

}  // namespace carom
