#pragma once

#include <cstddef>

#include "equations/running/regime.hpp"

namespace carom::equations {

/// How a gap that is zero now goes on.
struct Trend {
  /// The `order` of a gap whose Taylor coefficients are all zero within their errors. It may still leave later.
  static constexpr int resting = 100;
  /// The `order` of a gap whose Taylor series is not finite.
  static constexpr int unknown = 101;
  /// The `order` of a gap that cannot change before the next interruption.
  static constexpr int still = 102;

  /// The sign and the power of the first coefficient that is not zero.
  int sign = 0;
  int order = still;
};

/// The part of trend_of() for a gap whose slope is zero.
Trend trend_along_tangent(Workspace& work, Regime& regime, std::size_t gauge, int highest_order);

/// Finds the trend of a gauge's gap under a regime's equations, with the sides that the workspace holds.
inline Trend trend_of(Workspace& work, Regime& regime, std::size_t gauge, int highest_order) {
  const Computation& slope = regime.approach(gauge).slope;
  if (slope.results.empty()) return {};
  work.compute(slope.tape);
  if (const int sign = work.certain_sign(slope.results[0]); sign != 0) return {sign, 1};
  work.forgo_shortcut();
  return trend_along_tangent(work, regime, gauge, highest_order);
}

}  // namespace carom::equations
