#include <limits>

#include "hybrid/lane_crossing.hpp"
#include "hybrid/lanes.hpp"

// Chooses the length of each lane's step from the sizes of its Taylor coefficients. This file is included once for each
// instruction set, after recurrences-inl.hpp.
HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

/// The longest step for which the last two terms of every controlled series stay under the tolerance. The tolerance is
/// relative to the size of the series, but that size counts as at least 1, or as at least the size of the whole motion
/// if the motion is smaller than 1.
HWY_INLINE Pack accurate_length(const Batch& batch, Step& step, std::size_t first) {
  Pack motion = all(0);
  for (SeriesIndex variable = 0; variable < batch.moving.size(); ++variable) {
    const Row* const series = step.series(variable);
    motion = max(motion, max(abs(load(series[0], first)), abs(load(series[1], first))));
  }
  // To rough_log(), a term that has underflowed looks like the smallest normal number, so the allowed error must stay a
  // little above that number. A state at rest may take any step.
  motion = min(select(all(0) < motion, max(motion, all(0x1p-1018 / step.tolerance)), all(1e-150)), all(1));

  Pack log_length = all(1000 * 0x1p20);
  // Zero times an infinity is NaN, so this sum is NaN where a series has overflowed, and zero elsewhere.
  Pack nan_on_overflow = all(0);
  for (const SeriesIndex index : batch.program->controlled) {
    const Row* const series = step.series(index);
    const int degree = degree_of(index, batch, step);
    const Pack log_allowed = rough_log(max(abs(load(series[0], first)), motion) * all(step.tolerance));
    for (int power = degree - 1; power <= degree; ++power) {
      const Pack last = load(series[power], first);
      log_length = min(log_length, (log_allowed - rough_log(abs(last))) * all(inverses[power]));
      nan_on_overflow = nan_on_overflow + last * all(0);
    }
  }
  // The last terms may vanish, so a step is also limited to the larger of 1 and the time so far. Limiting it by t_end
  // instead would make the path depend on t_end.
  return min(rough_exp(log_length + all(rough_log_of_one)), max(load(batch.time, first), all(1))) + nan_on_overflow;
}

/// A typed model's series counts as at least this large, so that underflow cannot shorten its steps.
inline constexpr double least_size = 1e-150;

/// The logarithm of the time in which any term from the upper half of any series grows to the size of the leading ones.
// NOLINTNEXTLINE(misc-definitions-in-headers): each instruction set has its own namespace.
HWY_NOINLINE void probe_all_terms(const Batch& batch, Step& step, std::size_t first, Row& log_radii) {
  Pack log_radius = all(1000 * 0x1p20);
  const auto probe = [&](SeriesIndex index) HWY_ATTR {
    const Row* const series = step.series(index);
    const Pack log_size = rough_log(max(abs(load(series[0], first)), all(least_size)));
    const Pack log_slope = rough_log(abs(load(series[1], first)));
    const Pack log_curve = rough_log(abs(load(series[2], first)));
    for (int power = step.order / 2; power < step.order; ++power) {
      const Pack term = load(series[power], first);
      const Pack log_term = rough_log(abs(term));
      const Pack by_size = (log_size - log_term) * all(inverses[power]);
      const Pack by_slope = (log_slope - log_term) * all(inverses[power - 1]);
      const Pack by_curve = (log_curve - log_term) * all(inverses[power - 2]);
      // A branch that is not taken may have no finite series.
      log_radius =
          select(equal(term * all(0), all(0)), min(log_radius, max(by_size, max(by_slope, by_curve))), log_radius);
    }
  };
  for (SeriesIndex variable = 0; variable < batch.moving.size(); ++variable) probe(variable);
  for (const SeriesInstruction& instruction : batch.program->series_instructions) probe(instruction.result);
  store(log_radius, log_radii, first);
}

/// As accurate_length(), for a typed model. Its variables may have any units, so the tolerance is relative to each
/// series' own value, or to its change in the step. The result is NaN if the step would not advance the clock.
HWY_INLINE Pack relatively_accurate_length(Batch& batch, Step& step, std::size_t first) {
  Pack motion = all(0);
  for (const SeriesIndex index : batch.program->controlled) {
    if (index >= batch.moving.size()) break;
    const Row* const series = step.series(index);
    motion = max(motion, max(abs(load(series[0], first)), abs(load(series[1], first))));
  }
  // A series that begins with a high power of t has no size yet. Until it has, it borrows one from the whole motion.
  const Pack budding_size = max(min(motion, all(1)) * all(0x1p-100), all(least_size));

  const Pack tolerance = all(step.tolerance);
  Pack log_length = all(1000 * 0x1p20);
  Pack nan_on_overflow = all(0);
  for (const SeriesIndex index : batch.program->controlled) {
    const Row* const series = step.series(index);
    const Pack value = load(series[0], first);
    const Pack slope = load(series[1], first);
    const Pack size = max(abs(value), select(value * slope < all(0), all(least_size), budding_size));
    const Pack log_size = rough_log(size * tolerance);
    const Pack log_slope = rough_log(abs(slope) * tolerance);
    const int degree = degree_of(index, batch, step);
    for (int power = degree - 1; power <= degree; ++power) {
      const Pack last = load(series[power], first);
      const Pack log_last = rough_log(abs(last));
      log_length = min(log_length, max((log_size - log_last) * all(inverses[power]),
                                       (log_slope - log_last) * all(inverses[power - 1])));
      nan_on_overflow = fused(last, all(0), nan_on_overflow);
    }
  }

  const Pack time = load(batch.time, first);
  const Pack allowed = rough_exp(log_length + all(rough_log_of_one));
  Pack length = min(allowed, max(time, all(1)));
  Pack remembered = length;
  // The last two terms may vanish although later ones do not, as those of sin(t^3) do at 0. The sign of that is a step
  // much longer than the one before. It is then limited by the other terms too.
  const Flags is_sudden = all(2.5) * load(batch.last_length, first) < allowed;
  if ((lanes_of(is_sudden, first) & batch.occupied) != 0) {
    Row log_radii;
    probe_all_terms(batch, step, first, log_radii);
    const Pack log_share = (rough_log(tolerance) - all(rough_log_of_one)) * all(inverses[step.order]);
    const Pack cautious =
        max(rough_exp(load(log_radii, first) + log_share + all(rough_log_of_one)), time * all(0x1p-40));
    remembered = select(is_sudden, min(length, all(4) * cautious), length);
    length = select(is_sudden, min(length, cautious), length);
  }
  store(remembered, batch.last_length, first);
  return select(length < time * all(0x1p-51), all(std::numeric_limits<double>::quiet_NaN()), length + nan_on_overflow);
}

}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
