#include "hybrid/lane_crossing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "numerics/polynomial.hpp"

namespace carom::hybrid {
namespace {

/// Fills `gap` with the coefficients of one guard's gap in one lane. Returns whether they are all finite.
bool read_gap(const Batch& batch, Step& step, std::size_t index, std::size_t lane, std::span<double> gap) {
  const GuardInstruction& guard = batch.program->guards[index];
  const Row* const series = step.series(guard.series);
  const double factor = batch.constants[guard.factor][lane];
  for (std::size_t power = 0; power < gap.size(); ++power) gap[power] = factor * series[power][lane];
  gap[0] += batch.constants[guard.offset][lane];
  if (batch.program->is_typed) {
    const auto zeros = static_cast<std::size_t>(batch.on_guard[lane] == 0 ? batch.constants[guard.contact][lane] : 0);
    std::fill_n(gap.begin(), factor == 0 ? gap.size() : std::min(zeros, gap.size()), 0.0);
  } else if (batch.on_guard[lane] == static_cast<double>(index)) {
    gap[0] = 0;
    // A gap that leaves along the tangent has a multiple root at zero, which rounding would split into false crossings.
    // Exact zeros prevent that.
    if ((batch.tangential >> lane & 1U) != 0) {
      gap[1] = 0;
      gap[2] = std::max(gap[2], 0.0);
    }
  }
  return std::ranges::all_of(gap, [](double coefficient) { return std::isfinite(coefficient); });
}

constexpr double overflowed = std::numeric_limits<double>::quiet_NaN();

}  // namespace

double lane_crossing(const Batch& batch, Step& step, std::size_t guard, std::size_t lane, double limit) {
  std::array<double, max_polynomial_degree + 1> storage;
  const std::span gap(storage.data(), degree_of(batch.program->guards[guard].series, batch, step) + 1);
  return read_gap(batch, step, guard, lane, gap) ? first_fall(gap, limit) : overflowed;
}

void plan_polynomial_step(const Batch& batch, Step& step) {
  for (LaneSet rest = batch.occupied; rest != 0; rest &= rest - 1) {
    const auto lane = static_cast<std::size_t>(std::countr_zero(rest));
    step.length[lane] = std::numeric_limits<double>::infinity();
    step.crossed[lane] = no_guard;
    for (std::size_t guard = 0; guard < batch.program->guards.size(); ++guard) {
      std::array<double, 3> gap{};
      const double time = read_gap(batch, step, guard, lane, gap) ? quadratic_fall(gap[0], gap[1], gap[2]) : overflowed;
      if (time < step.length[lane] || std::isnan(time)) {
        step.length[lane] = time;
        step.crossed[lane] = static_cast<double>(guard);
      }
    }
  }
}

}  // namespace carom::hybrid
