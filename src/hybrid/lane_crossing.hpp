#pragma once

#include <cstddef>

#include "hybrid/lanes.hpp"

namespace carom::hybrid {

inline int degree_of(SeriesIndex series, const Batch& batch, const Step& step) {
  return series < batch.moving.size() ? step.order : step.order - 1;
}

/// When one lane crosses one of the program's guards, whatever the shape of the gap. At least `limit` if it does not
/// before that, and NaN if the gap has overflowed.
double lane_crossing(const Batch& batch, Step& step, std::size_t guard, std::size_t lane, double limit);

/// The length and the guard of each lane's step, for the polynomial method.
void plan_polynomial_step(const Batch& batch, Step& step);

}  // namespace carom::hybrid
