#pragma once

#include <cstdint>

#include "core/random.hpp"
#include "numerics/portable_math.hpp"

namespace carom {

struct Distribution {
  enum class Kind : std::uint8_t { uniform, normal, lognormal };

  Kind kind = Kind::uniform;
  /// The ends, or the mean and the standard deviation: for `lognormal`, those of the logarithm.
  double a = 0;
  double b = 0;

  [[nodiscard]] double draw(RandomStream& random) const {
    if (kind == Kind::uniform) return a + (b - a) * random.uniform();
    const double normal = a + b * draw_normal(random);
    return kind == Kind::normal ? normal : portable_exp(normal);
  }
};

}  // namespace carom
