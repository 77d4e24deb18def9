#pragma once

#include <array>

#include "carom/particles/observables.hpp"
#include "numerics/block_series.hpp"
#include "particles/state.hpp"
#include "particles/sums.hpp"

namespace carom {

/// Averages pressures over time. Impulses come from the state's exact tally; kinetic terms are sampled up to 16
/// times a block. The simulation must pause at next_sample() and call sample(), and also on both sides of a rescaling.
class PressureGauge {
 public:
  /// Starts now. `sums` are the state's, here and below.
  PressureGauge(const State& state, const Sums& sums);

  [[nodiscard]] double next_sample() const;
  void sample(const State& state, const Sums& sums);

  [[nodiscard]] Averages averages(const State& state, const Sums& sums) const;

  void transfer(Archive& archive);

 private:
  struct Reading {
    Reading(const State& state, const Sums& sums);

    double time;
    Sums sums;
    /// Counted for each particle that takes part.
    std::int64_t hits;
    std::array<double, tensor_components.size()> virial{};
    std::array<double, wall_count> wall_impulse{};
  };

  [[nodiscard]] double samples_each_block() const;

  /// From the open block's start.
  [[nodiscard]] BlockSeries::Integrals integrals_until(const Reading& reading) const;

  Reading last_;
  /// Between samples inside a block. Each costs a pass over the particles, so a run that keeps its energy takes none.
  double shortest_pause_;
  BlockSeries blocks_;
  /// Of the open block, up to the last reading.
  BlockSeries::Integrals open_;
  int samples_ = 0;
};

}  // namespace carom
