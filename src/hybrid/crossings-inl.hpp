#include <bit>
#include <cmath>
#include <utility>

#include "hybrid/lane_crossing.hpp"
#include "hybrid/lanes.hpp"

// Finds the first guard that each lane crosses within its step. For nearly all lanes, bounds on the gap's polynomial
// prove that it has no root or a single one, which vector code can then find. The other lanes go to the general, scalar
// lane_crossing(). This file is included once for each instruction set, after pack-inl.hpp.
HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

/// A gap over one step, as the cubic `c0 + c1 s + c2 s^2 + c3 s^3` plus a remainder, where s runs from 0 to 1. The
/// remainder's second derivative is at most `bend s^2` in size, so its slope is at most `bend s^2 / 3` and its value at
/// most `bend s^3 / 12`. The tests below rest on the fact that a polynomial stays between its least and its greatest
/// Bernstein coefficient.
struct GapShape {
  Pack c0, c1, c2, c3, bend;
};

HWY_INLINE Pack end_slope(const GapShape& gap) { return fused(all(3), gap.c3, fused(all(2), gap.c2, gap.c1)); }

HWY_INLINE Flags keeps_rising(const GapShape& gap) {
  return all(0) < min(min(gap.c1, gap.c1 + gap.c2), end_slope(gap) - gap.bend * all(1.0 / 3));
}

/// Marks the lanes whose gap starts outside the guard, and either falls throughout the step or keeps the sign of its
/// curvature. There, any root at which the gap falls is its first crossing.
HWY_INLINE Flags falls_once_at_most(const GapShape& gap) {
  const Flags falling = max(max(gap.c1, gap.c1 + gap.c2), end_slope(gap) + gap.bend * all(1.0 / 3)) < all(0);
  const Pack end_curve = fused(all(3), gap.c3, gap.c2);
  const Flags concave = max(gap.c2, fused(gap.bend, all(0.5), end_curve)) < all(0);
  const Flags convex = all(0) < min(gap.c2, fused(gap.bend, all(-0.5), end_curve));
  return (falling | concave | convex) & (all(0) <= gap.c0) & (all(0) < max(gap.c0, gap.c1));
}

/// A first guess for s: the root of the quadratic part, improved by one Newton step on the cubic.
HWY_INLINE Pack guess_root(const GapShape& gap) {
  const Pack spread = sqrt(max(gap.c1 * gap.c1 - all(4) * gap.c0 * gap.c2, all(0)));
  const Flags sinks = gap.c1 < all(0);
  const Pack s = clamp_to(
      select(sinks, all(2) * gap.c0, gap.c1 + spread) / select(sinks, spread - gap.c1, all(-2) * gap.c2), all(1));
  const Pack value = fused(fused(fused(gap.c3, s, gap.c2), s, gap.c1), s, gap.c0);
  const Pack slope = fused(fused(all(3) * gap.c3, s, gap.c2 + gap.c2), s, gap.c1);
  return clamp_to(s - value / slope, all(1));
}

/// The Taylor series behind one guard's gap, and its factor, for the pack of lanes that begins at `first`.
struct GapSeries {
  const Row* rows;
  int degree;
  const Row* factor;
  std::size_t first;
};

inline constexpr auto bend_weights = [] {
  std::array<double, Step::rows_a_series> weights{};
  for (std::size_t power = 1; power < weights.size(); ++power)
    weights[power] = static_cast<double>(power * (power - 1));
  return weights;
}();

/// The sum of `k (k - 1) |coefficient k| limit^(k - 4)` over k >= 4, which bounds the curvature of the terms beyond the
/// cubic.
HWY_INLINE Pack bend_of_remainder(const GapSeries& series, const Pack& limit) {
  Pack sum = all(0);
  for (int power = series.degree; power >= 4; --power) {
    sum = fused(sum, limit, abs(load(series.rows[power], series.first)) * all(bend_weights[power]));
  }
  return sum;
}

/// Runs Newton's method on the whole series for the lanes in `wanted`, and returns those that have converged. Each lane
/// stops by its own test, so its root does not depend on the other lanes. A root equal to `limit` means that the step
/// has no crossing.
HWY_INLINE LaneSet refine_roots(const GapSeries& series, const GapShape& gap, const Pack& limit, double tolerance,
                                LaneSet wanted, Row& roots) {
  // Newton's method converges quadratically, so a correction of this relative size leaves an error below the tolerance.
  const Pack small = all(std::sqrt(tolerance) / 8);
  const Pack factor = load(*series.factor, series.first);
  Pack at = guess_root(gap) * limit;
  Flags settled = all(1) < all(0);
  for (int iteration = 0; iteration < 8 && (wanted & ~lanes_of(settled, series.first)) != 0; ++iteration) {
    Pack value = load(series.rows[series.degree], series.first);
    Pack slope = all(0);
    for (int power = series.degree - 1; power >= 1; --power) {
      slope = fused(slope, at, value);
      value = fused(value, at, load(series.rows[power], series.first));
    }
    slope = (slope * at + value) * factor;
    const Pack next = clamp_to(at - (gap.c0 + value * at * factor) / slope, limit);
    const Flags settles = (abs(next - at) <= small * next) & (slope < all(0));
    at = select(settled, at, next);
    settled = settled | settles;
  }
  store(at, roots, series.first);
  return wanted & lanes_of(settled, series.first);
}

/// Marks the lanes that start exactly on a guard.
HWY_INLINE Flags lie_on(const Batch& batch, std::size_t guard, std::size_t first) {
  const Pack on_guard = load(batch.on_guard, first);
  if (!batch.program->is_typed) return equal(on_guard, all(static_cast<double>(guard)));
  return equal(on_guard, all(0)) & (all(0) < load(batch.constants[batch.program->guards[guard].contact], first));
}

/// The lanes that leave a guard along its tangent if they lie on it.
HWY_INLINE LaneSet tangential_lanes(const Batch& batch, std::size_t guard, std::size_t first) {
  if (!batch.program->is_typed) return batch.tangential;
  return lanes_of(all(1) < load(batch.constants[batch.program->guards[guard].contact], first), first);
}

/// Shortens the step of each of the `candidates` that crosses the guard, so that it ends on the crossing. `start` is
/// the gap at the start of the step.
// NOLINTNEXTLINE(misc-definitions-in-headers): each instruction set has its own namespace.
HWY_NOINLINE void locate_crossings(const Batch& batch, Step& step, std::size_t guard, const GapSeries& series,
                                   const Pack& start, const Pack& bend, LaneSet candidates) {
  const std::size_t first = series.first;
  const Pack limit = load(step.length, first);
  const Pack once = load(*series.factor, first) * limit;
  const Pack twice = once * limit;
  const Pack thrice = twice * limit;
  const GapShape gap{start, load(series.rows[1], first) * once, load(series.rows[2], first) * twice,
                     load(series.rows[3], first) * thrice, bend * limit * abs(thrice)};
  candidates &= lanes_of((all(0) < limit) & !keeps_rising(gap), first);
  const LaneSet leaving = tangential_lanes(batch, guard, first) & lanes_of(lie_on(batch, guard, first), first);
  const LaneSet at_once = ~leaving & lanes_of((gap.c0 <= all(0)) & (gap.c1 < all(0)), first);
  LaneSet simple = candidates & ~leaving & lanes_of(falls_once_at_most(gap), first);
  Row roots;
  if (simple != 0) simple = refine_roots(series, gap, limit, step.tolerance, simple, roots);

  for (; candidates != 0; candidates &= candidates - 1) {
    const auto lane = static_cast<std::size_t>(std::countr_zero(candidates));
    double root = 0;
    if ((simple >> lane & 1U) != 0) {
      root = roots[lane];
    } else if ((at_once >> lane & 1U) == 0) {
      root = lane_crossing(batch, step, guard, lane, step.length[lane]);
    }
    if (root < step.length[lane] || std::isnan(root)) {
      step.length[lane] = root;
      step.crossed[lane] = static_cast<double>(guard);
    }
  }
}

/// Bounds on how far a series can move down and up from its starting value within a step. They come from the Bernstein
/// coefficients of its cubic part, widened by the remainder.
struct Excursion {
  Pack bend, down, up;
};

HWY_INLINE Excursion excursion_of(const GapSeries& series, const Pack& limit) {
  const Pack bend = bend_of_remainder(series, limit);
  const Pack square = limit * limit;
  const Pack c1 = load(series.rows[1], series.first) * limit;
  const Pack c2 = load(series.rows[2], series.first) * square;
  const Pack second = c1 * all(1.0 / 3);
  const Pack third = fused(c2, all(1.0 / 3), second + second);
  const Pack last = fused(load(series.rows[3], series.first), square * limit, c1 + c2);
  const Pack rest = bend * square * square * all(1.0 / 12);
  return {bend, min(min(second, third), min(last - rest, all(0))), max(max(second, third), max(last + rest, all(0)))};
}

/// Ends each step in one pack of lanes at its first crossing, if it has one.
HWY_INLINE void find_crossings(const Batch& batch, Step& step, std::size_t first) {
  const std::vector<GuardInstruction>& guards = batch.program->guards;
  Excursion excursion{};
  const Row* bounded = nullptr;
  for (std::size_t index = 0; index < guards.size(); ++index) {
    const GuardInstruction& guard = guards[index];
    const Pack factor = load(batch.constants[guard.factor], first);
    const LaneSet watching =
        batch.program->is_typed ? batch.occupied & lanes_of(!equal(factor, all(0)), first) : batch.occupied;
    if (watching == 0) continue;
    const GapSeries series{step.series(guard.series), degree_of(guard.series, batch, step),
                           &batch.constants[guard.factor], first};
    // Consecutive guards on the same series share their bounds. If the step has been shortened since, the bounds still
    // hold.
    if (std::exchange(bounded, series.rows) != series.rows) excursion = excursion_of(series, load(step.length, first));

    Pack start = select(lie_on(batch, index, first), all(0),
                        load(series.rows[0], first) * factor + load(batch.constants[guard.offset], first));
    if (guard.reach != 1) start = start * all(guard.reach);
    const Flags stays_clear = all(0) <= start + min(factor * excursion.down, factor * excursion.up);
    const LaneSet candidates = watching & lanes_of(!stays_clear, first);
    if (candidates != 0) locate_crossings(batch, step, index, series, start, excursion.bend, candidates);
  }
}

}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
