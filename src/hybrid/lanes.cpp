#include "hybrid/lanes.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hybrid/lanes.cpp"
#include <hwy/foreach_target.h>

// This must follow foreach_target.h, which includes this file again for each instruction set.
#include "hybrid/pack-inl.hpp"

// These use the types of pack-inl.hpp.
#include "hybrid/crossings-inl.hpp"
#include "hybrid/recurrences-inl.hpp"
#include "hybrid/step_lengths-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {
namespace {

void plan(Batch& batch, Step& step) {
  for (std::size_t first = 0; first < used_lanes(batch); first += pack_lanes) expand(batch, step, first);
  const bool is_polynomial = batch.program->method == Method::polynomial;
  if (is_polynomial) plan_polynomial_step(batch, step);
  step.at_end = 0;
  for (std::size_t first = 0; first < used_lanes(batch); first += pack_lanes) {
    if (!is_polynomial) {
      store(batch.program->is_typed ? relatively_accurate_length(batch, step, first)
                                    : accurate_length(batch, step, first),
            step.length, first);
      store(all(no_guard), step.crossed, first);
      find_crossings(batch, step, first);
    }
    const Pack time = load(batch.time, first);
    const Pack horizon = load(batch.horizon, first);
    const Pack length = load(step.length, first);
    // An event that lies beyond the horizon only by rounding still counts.
    const Flags beyond = horizon * all(1 + 0x1p-50) < time + length;
    store(select(beyond, horizon - time, length), step.length, first);
    store(select(horizon < time + length, horizon, time + length), step.end_time, first);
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
