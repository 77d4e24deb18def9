#include "hybrid/lanes.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hybrid/lanes.cpp"
#include <hwy/foreach_target.h>

// This must follow foreach_target.h, which includes this file again for each instruction set.
#include "hybrid/pack-inl.hpp"

// These two use the types of pack-inl.hpp.
#include "hybrid/crossings-inl.hpp"
#include "hybrid/recurrences-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {
namespace {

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

void plan(Batch& batch, Step& step) {
  for (std::size_t first = 0; first < used_lanes(batch); first += pack_lanes) expand(batch, step, first);
  const bool is_polynomial = batch.program->method == Method::polynomial;
  if (is_polynomial) plan_polynomial_step(batch, step);
  step.at_end = 0;
  for (std::size_t first = 0; first < used_lanes(batch); first += pack_lanes) {
    if (!is_polynomial) {
      store(accurate_length(batch, step, first), step.length, first);
      store(all(no_guard), step.crossed, first);
      find_crossings(batch, step, first);
    }
    const Pack time = load(batch.time, first);
    const Pack t_end = load(batch.t_end, first);
    const Pack length = load(step.length, first);
    // An event that lies beyond t_end only by rounding still counts.
    const Flags beyond = t_end * all(1 + 0x1p-50) < time + length;
    store(select(beyond, t_end - time, length), step.length, first);
    store(select(t_end < time + length, t_end, time + length), step.end_time, first);
    step.at_end |= lanes_of(beyond, first);
  }
}

LaneSet advance(Batch& batch, Step& step) {
  LaneSet interrupted = step.at_end;
  for (std::size_t first = 0; first < used_lanes(batch); first += pack_lanes) {
    const Pack length = load(step.length, first);
    Pack nan_on_overflow = length * all(0);
    for (SeriesIndex variable = 0; variable < batch.moving.size(); ++variable) {
      const Row* const series = step.series(variable);
      Pack value = load(series[step.order], first);
      for (int power = step.order - 1; power >= 0; --power) value = fused(value, length, load(series[power], first));
      store(value, batch.moving[variable], first);
      nan_on_overflow = nan_on_overflow + value * all(0);
    }
    const Pack steps_left = load(batch.steps_left, first) - all(1);
    store(steps_left, batch.steps_left, first);
    store(load(step.end_time, first), batch.time, first);
    store(select(all(0) < length, all(no_guard), load(batch.on_guard, first)), batch.on_guard, first);
    interrupted |= lanes_of(
        (all(no_guard) < load(step.crossed, first)) | (steps_left <= nan_on_overflow) | !equal(nan_on_overflow, all(0)),
        first);
  }
  return interrupted & batch.occupied;
}

void choose_lane_kernels(LaneKernels& kernels) { kernels = {hwy::TargetName(HWY_TARGET), plan, advance}; }

}  // namespace
}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::hybrid {

HWY_EXPORT(choose_lane_kernels);

std::span<const LaneKernels> lane_kernels() {
  static const std::vector<LaneKernels> kernels = kernels_of<LaneKernels>(HWY_DISPATCH_TABLE(choose_lane_kernels));
  return kernels;
}

}  // namespace carom::hybrid
#endif
