#pragma once

#include <array>
#include <span>

#include "core/archive.hpp"
#include "numerics/exact_sum.hpp"

namespace carom {

/// What it takes to integrate the kinetic energy K over time, without sampling it.
///
/// Between events, K changes at the rate g.P, and the total momentum P at the rate M g. Integration by parts then gives
/// the integral from s to now in terms of K and P now, less a sum over the events since s: the heat of each times
/// (t - s), less the change in g.P that it makes times (t - s)^2 / 2. That sum is a polynomial in s, and this holds
/// its coefficients. M is the mass that is awake, so a ball that wakes adds its m g.g times (t - s)^3 / 6. Times count
/// from the epoch's start, on its energy_clock(), so it is emptied with each epoch.
class EnergyTally {
 public:
  using Coefficients = std::array<double, 4>;

  /// `heat` is the change in kinetic energy, and `power` that in g.P. Negating both takes an event back.
  void add(double time, double heat, double power) {
    sums_[0].add((heat - power * time / 2) * time);
    sums_[1].add(power * time - heat);
    if (power != 0) sums_[2].add(-power / 2);
  }

  /// The same for collisions of pairs, which keep the momentum. It negates `heats`.
  void add(std::span<double> heats, std::span<const double> heats_times_time) {
    for (double& heat : heats) heat = -heat;
    sums_[0].add(heats_times_time);
    sums_[1].add(heats);
  }

  /// Counts a ball that begins to fall. `pull` is its mass times the square of gravity, or minus that for one that
  /// leaves.
  void add_waking(double time, double pull) {
    sums_[0].add(pull * time * time * time / 6);
    sums_[1].add(-pull * time * time / 2);
    sums_[2].add(pull * time / 2);
    sums_[3].add(-pull / 6);
  }

  EnergyTally& operator+=(const EnergyTally& other) {
    for (std::size_t power = 0; power < other.sums_.size(); ++power) sums_[power] += other.sums_[power];
    return *this;
  }

  [[nodiscard]] Coefficients coefficients() const {
    return {sums_[0].value(), sums_[1].value(), sums_[2].value(), sums_[3].value()};
  }

  /// Checkpoints from before there was sleep lack the last coefficient.
  void transfer(Archive& archive, bool has_cubic) {
    archive(sums_[0], sums_[1], sums_[2]);
    if (has_cubic) archive(sums_[3]);
  }

 private:
  std::array<ExactSum, 4> sums_;
};

}  // namespace carom
