#include "hybrid/lane_crossing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "numerics/polynomial.hpp"

namespace carom::hybrid {
namespace {

/// Reads one guard's gap from the lanes.
class GapReader {
 public:
  GapReader(const Batch& batch, Step& step, std::size_t guard)
      : batch_(batch),
        series_(step.series(batch.program->guards[guard].series)),
        factors_(batch.constants[batch.program->guards[guard].factor]),
        offsets_(batch.constants[batch.program->guards[guard].offset]),
        contacts_(batch.program->is_typed ? &batch.constants[batch.program->guards[guard].contact] : nullptr),
        reach_(batch.program->guards[guard].reach),
        guard_(static_cast<double>(guard)) {}

  /// Fills `gap` with the coefficients in one lane. Returns whether they are all finite.
  template <std::size_t Size>
  bool read(std::size_t lane, std::span<double, Size> gap) const {
    const double factor = factors_[lane];
    for (std::size_t power = 0; power < gap.size(); ++power) gap[power] = factor * series_[power][lane];
    gap[0] += offsets_[lane];
    // A gap that leaves along the tangent has a multiple root at zero, which rounding would split into false crossings.
    // Exact zeros prevent that.
    if (contacts_ != nullptr) {
      gap[0] *= reach_;
      const double zeros = batch_.on_guard[lane] == 0 ? (*contacts_)[lane] : 0;
      for (std::size_t power = 0; power < gap.size(); ++power) {
        if (factor == 0 || static_cast<double>(power) < zeros) gap[power] = 0;
      }
    } else if (batch_.on_guard[lane] == guard_) {
      gap[0] = 0;
      if ((batch_.tangential >> lane & 1U) != 0) {
        gap[1] = 0;
        gap[2] = std::max(gap[2], 0.0);
      }
    }
    // Zero times an infinity is NaN.
    double zero_if_finite = 0;
    for (const double coefficient : gap) zero_if_finite += 0 * coefficient;
    return zero_if_finite == 0;
  }

 private:
  const Batch& batch_;
  const Row* series_;
  const Row& factors_;
  const Row& offsets_;
  const Row* contacts_;
  double reach_;
  double guard_;
};

constexpr double overflowed = std::numeric_limits<double>::quiet_NaN();

}  // namespace

double lane_crossing(const Batch& batch, Step& step, std::size_t guard, std::size_t lane, double limit) {
  std::array<double, max_polynomial_degree + 1> storage{};
  const std::span gap(storage.data(), degree_of(batch.program->guards[guard].series, batch, step) + 1);
  return GapReader(batch, step, guard).read(lane, gap) ? first_fall(gap, limit) : overflowed;
}

void plan_polynomial_step(const Batch& batch, Step& step) {
  step.length.fill(std::numeric_limits<double>::infinity());
  step.crossed.fill(no_guard);
  for (std::size_t guard = 0; guard < batch.program->guards.size(); ++guard) {
    const GapReader reader(batch, step, guard);
    for (LaneSet rest = batch.occupied; rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(rest));
      std::array<double, 3> gap{};
      const double time = reader.read(lane, std::span(gap)) ? quadratic_fall(gap[0], gap[1], gap[2]) : overflowed;
      if (time < step.length[lane] || std::isnan(time)) {
        step.length[lane] = time;
        step.crossed[lane] = static_cast<double>(guard);
      }
    }
  }
}

}  // namespace carom::hybrid
