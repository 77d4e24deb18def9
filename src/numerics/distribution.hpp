#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/random.hpp"
#include "numerics/portable_math.hpp"

namespace carom {

/// A probability distribution from which a scenario draws radii or an ensemble's parameters. Its draws have the same
/// bits on every machine, which those of the standard library's distributions do not.
struct Distribution {
  enum class Kind : std::uint8_t { uniform, normal, lognormal, power_law };

  Kind kind = Kind::uniform;
  /// For `uniform` and `power_law`, these are the two ends. For `normal`, they are the mean and the standard deviation.
  /// For `lognormal`, they are the mean and the standard deviation of the logarithm.
  double a = 0;
  double b = 0;
  /// The density of a power law goes as the value to this power.
  double exponent = 0;

  [[nodiscard]] double draw(RandomStream& random) const {
    if (kind == Kind::uniform) return a + (b - a) * random.uniform();
    if (kind == Kind::power_law) return power_law_at(random.uniform());
    const double normal = a + b * draw_normal(random);
    return kind == Kind::normal ? normal : portable_exp(normal);
  }

 private:
  /// Inverts the cumulative distribution. It counts from the likelier end, so that no power overflows.
  [[nodiscard]] double power_law_at(double share) const {
    const double span = portable_log(b / a);
    const double power = exponent + 1;
    const double decay = std::abs(power) * span;
    if (decay < 1e-7) return std::min(a * portable_exp(share * span), b);
    const double factor = portable_exp(portable_log(1 - share * (1 - portable_exp(-decay))) / power);
    return std::clamp((power > 0 ? b : a) * factor, a, b);
  }
};

}  // namespace carom
