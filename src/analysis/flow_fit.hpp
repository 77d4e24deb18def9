#pragma once

#include <cstddef>
#include <span>

#include "carom/core/vec3.hpp"

namespace carom {

/// Separates heat from flow in one bin. The flow may vary across the bin, and may speed up, and neither is heat. So it
/// is fitted as a linear function of the place and the time, by least squares with the masses as weights.
///
/// The fit works on `size` sums that its user keeps, and that may be added to those of other samples or species.
class FlowFit {
 public:
  static constexpr std::size_t size = 19;

  static void add(double mass, const Vec3& velocity, double place, double time, std::span<double> sums);

  explicit FlowFit(std::span<const double> sums);

  /// The sum of m (v - u)^2 for one component, where u is the fitted flow.
  [[nodiscard]] double heat(int component) const { return heat_[component]; }
  /// How many values each component's heat rests on. Each slope that has been fitted takes one.
  [[nodiscard]] double freedoms() const { return freedoms_; }

 private:
  Vec3 heat_{};
  double freedoms_;
};

}  // namespace carom
