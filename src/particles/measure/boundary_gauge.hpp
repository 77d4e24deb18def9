#pragma once

#include <cstdint>
#include <vector>

#include "carom/particles/observables.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Measures the heat that each wall gives and the force that each obstacle bears. It notes the tally's totals at the
/// ends of the PressureGauge's blocks, so that it can leave out the same transient. A system whose walls exchange no
/// energy, and that has no obstacles, costs it nothing.
class BoundaryGauge {
 public:
  /// Notes the totals after so many `blocks`. If that is fewer than last time, pairs of blocks have been merged.
  void read(const State& state, std::size_t blocks);

  /// Fills in the two estimates, from the end of the first `left_out` blocks on. The rest of `averages` must be ready.
  void add_to(Averages& averages, const State& state, std::size_t left_out) const;

  void transfer(Archive& archive) { archive(readings_); }

 private:
  struct Reading {
    std::uint64_t blocks = 0;
    double time = 0;
    /// The heat of each wall, and then the momentum of each obstacle along each of the box's axes.
    std::vector<double> totals;

    void transfer(Archive& archive) { archive(blocks, time, totals); }
  };

  static Reading reading_of(const State& state, std::size_t blocks);

  std::vector<Reading> readings_;
};

}  // namespace carom
