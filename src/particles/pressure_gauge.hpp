#pragma once

#include <array>

#include "carom/particles/observables.hpp"
#include "numerics/block_series.hpp"
#include "particles/state.hpp"
#include "particles/sums.hpp"

namespace carom {

/// Averages pressures over time. Impulses come from the state's exact tally; kinetic terms are sampled at the bounds
/// of the blocks, where the simulation must pause and call close_block().
class PressureGauge {
 public:
  /// Starts now. `sums` are the state's, here and below.
  PressureGauge(const State& state, const Sums& sums);

  [[nodiscard]] double next_boundary() const { return blocks_.next_boundary(); }
  void close_block(const State& state, const Sums& sums);

  [[nodiscard]] Averages averages(const State& state, const Sums& sums) const;

 private:
  struct Reading {
    Reading(const State& state, const Sums& sums);

    double time;
    Sums sums;
    std::array<double, tensor_components.size()> virial{};
    std::array<double, wall_count> wall_impulse{};
  };

  [[nodiscard]] BlockSeries::Integrals integrals_until(const Reading& reading) const;

  Reading block_start_;
  BlockSeries blocks_;
};

}  // namespace carom
