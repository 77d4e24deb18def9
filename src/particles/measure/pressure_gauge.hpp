#pragma once

#include <array>

#include "carom/particles/observables.hpp"
#include "particles/measure/block_averages.hpp"
#include "particles/measure/boundary_gauge.hpp"
#include "particles/measure/sums.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Gathers the integrals over time that the averages come from, block by block.
///
/// Impulses, the temperature and the volume are integrated exactly, from the state's tally. What only a pass over the
/// particles can tell is sampled at random times, which cannot fall in step with a wall or an orbit. The simulation
/// must call attend() at next_pause(). Where the kinetic energy varies, it must also call read() before and after each
/// turn of an epoch. Each function takes the sums over the state's particles, so that one pass can serve several calls.
class PressureGauge {
 public:
  /// Starts measuring at the state's time. With `finds_transient`, it looks for an initial transient, and leaves that
  /// out of the averages.
  PressureGauge(const State& state, const Sums& sums, bool finds_transient);

  [[nodiscard]] double next_pause() const { return std::min(next_sample_, blocks_.next_boundary()); }
  void attend(const State& state, const Sums& sums);
  void read(const State& state, const Sums& sums);

  [[nodiscard]] Averages averages(const State& state, const Sums& sums) const;

  /// For version 2 and later.
  void transfer(Archive& archive, std::uint32_t version);

  /// Loads version 1, which sampled the temperature and had fewer integrals.
  void load_first_version(Archive& archive, const State& state, const Sums& sums);

 private:
  /// The running totals at one instant. The integrals over a stretch of time are the differences of two readings.
  struct Reading {
    Reading(const State& state, const Sums& sums);

    double time;
    double time_in_epoch;
    std::int64_t hits;
    std::array<double, tensor_components.size()> virial{};
    std::array<double, off_diagonal.size()> twist{};
    std::array<double, wall_count> wall_impulse{};
    EnergyTally::Coefficients energy;
    Vec3 momentum;
    Vec3 expansion;
    std::array<double, tensor_components.size()> carried;
    std::int64_t particles;
    std::int64_t absorbed;
    /// The integral of the pairs' energy since the epoch began.
    double pair_energy = 0;
  };

  void plan_sample(const State& state);
  void add_since_last(const Reading& now, const State& state, const Sums& sums, Integrals& integrals) const;
  /// The exact mean since the last reading, in an epoch without shear.
  [[nodiscard]] double mean_temperature_until(const Reading& now, const State& state, const Sums& sums) const;
  void finish_samples(const State& state, const Sums& sums, Integrals& integrals) const;

  Reading last_;
  bool can_settle_;
  bool finds_transient_;
  double first_length_;
  GaugeSeries blocks_;
  BoundaryGauge boundaries_;
  /// The integrals of the open block, up to the last reading. The sampled ones are plain sums of `samples_` samples.
  Integrals open_{};
  int samples_ = 0;
  double next_sample_ = never;
};

}  // namespace carom
