#include <bit>

#include "hybrid/lanes.hpp"
#include "numerics/sine.hpp"

// Computes the Taylor coefficients of a batch's motion, power by power, with the recurrences of automatic
// differentiation (Jorba and Zou 2005). This file is included once for each instruction set, after pack-inl.hpp.
HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

/// The number of lanes up to the last occupied one.
HWY_INLINE std::size_t used_lanes(const Batch& batch) { return lane_count - std::countl_zero(batch.occupied); }

/// Function::select for a pack. A condition that is NaN gives NaN.
HWY_INLINE Pack chosen(const Pack& condition, const Pack& yes, const Pack& no) {
  return select(equal(condition, all(0)), no, select(equal(condition, condition), yes, condition));
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each instruction set has its own namespace.
HWY_NOINLINE void apply_in_each_lane(Function function, const Row& a, const Row& b, Row& result, std::size_t first) {
  for (std::size_t lane = first; lane < first + pack_lanes; ++lane) result[lane] = apply(function, a[lane], b[lane]);
}

HWY_INLINE void apply_to_pack(Function function, const Row& a, const Row& b, const Row& c, Row& result,
                              std::size_t first) {
  switch (function) {
    case Function::add:
      store(load(a, first) + load(b, first), result, first);
      break;
    case Function::subtract:
      store(load(a, first) - load(b, first), result, first);
      break;
    case Function::multiply:
      store(load(a, first) * load(b, first), result, first);
      break;
    case Function::divide:
      store(load(a, first) / load(b, first), result, first);
      break;
    case Function::select:
      store(chosen(load(a, first), load(b, first), load(c, first)), result, first);
      break;
    case Function::less: {
      const Pack left = load(a, first);
      const Pack right = load(b, first);
      store(select(left < right, all(1), select(right <= left, all(0), left + right)), result, first);
      break;
    }
    case Function::sqrt:
      store(sqrt(load(a, first)), result, first);
      break;
    default:
      apply_in_each_lane(function, a, b, result, first);
  }
}

/// The sum of `a[j] b[power - j]` for j from `from` to `to`.
HWY_INLINE Pack convolution(const Row* a, const Row* b, int from, int to, int power, std::size_t first) {
  Pack sum = all(0);
  for (int j = from; j <= to; ++j) sum = fused(load(a[j], first), load(b[power - j], first), sum);
  return sum;
}

/// The sum of `a[j] a[power - j]` for j from `from` to `power - from`, with each pair of equal terms computed once.
/// That rounds otherwise than convolution(), so only typed models use it: the others keep the results of earlier
/// releases.
HWY_INLINE Pack self_convolution(const Row* a, int from, int power, std::size_t first) {
  const Pack half = convolution(a, a, from, (power + 1) / 2 - 1, power, first);
  if (power % 2 != 0) return half + half;
  return fused(load(a[power / 2], first), load(a[power / 2], first), half + half);
}

inline constexpr auto inverses = [] {
  std::array<double, Step::rows_a_series> table{};
  for (std::size_t power = 1; power < table.size(); ++power) table[power] = 1 / static_cast<double>(power);
  return table;
}();

/// Computes one coefficient of a combination with any number of terms.
HWY_INLINE void combine(const ExpansionStep& step, const Row* constants, Row* rows, std::size_t first) {
  Pack sum = step.power == 0 ? load(constants[step.combination->offset], first) : all(0);
  for (const Term& term : step.combination->terms) {
    sum = fused(load(rows[term.series * Step::rows_a_series + step.power], first), load(constants[term.factor], first),
                sum);
  }
  store(sum * all(step.scales[0]), rows[step.result], first);
}

HWY_INLINE void combine_two(const ExpansionStep& step, const Row* constants, Row* rows, std::size_t first) {
  const Row* const a = rows + step.operands[0];
  const Row* const b = rows + step.operands[1];
  Row* const result = rows + step.result;
  const Pack a_factor = load(constants[step.factors[0]], first);
  const Pack b_factor = load(constants[step.factors[1]], first);
  for (int k = 0, count = step.powers; k < count; ++k)
    store(fused(load(b[k], first), b_factor, load(a[k], first) * a_factor) * all(step.scales[k]), result[k], first);
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each instruction set has its own namespace.
HWY_NOINLINE void start_sine_and_cosine(const double* HWY_RESTRICT angles, double* HWY_RESTRICT sines,
                                        double* HWY_RESTRICT cosines) {
  for (std::size_t lane = 0; lane < pack_lanes; ++lane) {
    const SineAndCosine both = sine_and_cosine(angles[lane]);
    sines[lane] = both.sine;
    cosines[lane] = both.cosine;
  }
}

/// Computes one more coefficient of sin a and cos a, from sin' = a' cos and cos' = -a' sin. The sine's series is
/// followed by the cosine's, and then by a scratch series whose entry j is j times the angle's coefficient j.
HWY_INLINE void continue_sine_and_cosine(const Row* angle, Row* sine, int power, std::size_t first) {
  Row* const cosine = sine + Step::rows_a_series;
  Row* const slopes = cosine + Step::rows_a_series;
  const Pack newest = load(angle[power], first) * all(power);
  store(newest, slopes[power], first);
  Pack sine_sum = newest * load(cosine[0], first);
  Pack cosine_sum = newest * load(sine[0], first);
  // The sums take the oldest coefficients first, so that the processor has finished the latest by the time they are
  // needed.
#pragma GCC unroll 2
  for (int j = 1; j < power; ++j) {
    const Pack slope = load(slopes[power - j], first);
    sine_sum = fused(slope, load(cosine[j], first), sine_sum);
    cosine_sum = fused(slope, load(sine[j], first), cosine_sum);
  }
  store(sine_sum * all(inverses[power]), sine[power], first);
  store(cosine_sum * all(-inverses[power]), cosine[power], first);
}

/// The same sums for `power` and the next, with half the loads. They need 32 vector registers.
HWY_INLINE void continue_sine_and_cosine_twice(const Row* angle, Row* sine, int power, std::size_t first) {
  Row* const cosine = sine + Step::rows_a_series;
  Row* const slopes = cosine + Step::rows_a_series;
  Pack slope = load(angle[power], first) * all(power);
  const Pack newest = load(angle[power + 1], first) * all(power + 1);
  store(slope, slopes[power], first);
  store(newest, slopes[power + 1], first);
  std::array sine_sums{slope * load(cosine[0], first), newest * load(cosine[0], first)};
  std::array cosine_sums{slope * load(sine[0], first), newest * load(sine[0], first)};
#pragma GCC unroll 2
  for (int j = 1; j < power; ++j) {
    const Pack earlier = load(slopes[power - j], first);
    const Pack old_cosine = load(cosine[j], first);
    sine_sums = {fused(earlier, old_cosine, sine_sums[0]), fused(slope, old_cosine, sine_sums[1])};
    const Pack old_sine = load(sine[j], first);
    cosine_sums = {fused(earlier, old_sine, cosine_sums[0]), fused(slope, old_sine, cosine_sums[1])};
    slope = earlier;
  }
  const Pack new_sine = sine_sums[0] * all(inverses[power]);
  const Pack new_cosine = cosine_sums[0] * all(-inverses[power]);
  store(new_sine, sine[power], first);
  store(new_cosine, cosine[power], first);
  store(fused(slope, new_cosine, sine_sums[1]) * all(inverses[power + 1]), sine[power + 1], first);
  store(fused(slope, new_sine, cosine_sums[1]) * all(-inverses[power + 1]), cosine[power + 1], first);
}

/// Computes the coefficient of power zero for the functions whose recurrence does not give it, and returns whether it
/// did so. For `abs` it only sets the sign of the members that have just entered the mode.
HWY_INLINE bool start_series(const SeriesInstruction& instruction, Batch& batch, Step& step, std::size_t first) {
  const Row& a = *step.series(instruction.a);
  Row& result = *step.series(instruction.result);
  switch (instruction.recurrence) {
    case Recurrence::sine_and_cosine:
      start_sine_and_cosine(&a[first], &result[first], &(*step.series(instruction.result + 1))[first]);
      return true;
    case Recurrence::exp:
      apply_in_each_lane(Function::exp, a, a, result, first);
      return true;
    case Recurrence::log:
      apply_in_each_lane(Function::log, a, a, result, first);
      return true;
    case Recurrence::integral:
      apply_in_each_lane(instruction.function, a, a, result, first);
      return true;
    case Recurrence::sqrt:
      store(sqrt(load(a, first)), result, first);
      return true;
    case Recurrence::abs: {
      Row& signs = batch.constants[instruction.constant];
      const Pack sign = load(signs, first);
      store(select(equal(sign, all(0)), select(load(a, first) < all(0), all(-1), all(1)), sign), signs, first);
      return false;
    }
    default:
      return false;
  }
}

/// Computes the coefficient of one `power` from the lower ones. `inverse` is 1 / power.
HWY_INLINE void continue_series(const SeriesInstruction& instruction, const Batch& batch, Step& step, int power,
                                double inverse, std::size_t first) {
  const Row* const a = step.series(instruction.a);
  const Row* const b = step.series(instruction.b);
  Row* const result = step.series(instruction.result);
  Row* const second = step.series(instruction.result + 1);
  Pack value = all(0);
  switch (instruction.recurrence) {
    case Recurrence::product:
      value = a == b && batch.program->is_typed ? self_convolution(a, 0, power, first)
                                                : convolution(a, b, 0, power, power, first);
      break;
    case Recurrence::quotient:
      value = (load(a[power], first) - convolution(b, result, 1, power, power, first)) / load(b[0], first);
      break;
    case Recurrence::exp:
    case Recurrence::integral:
      store(load(a[power], first) * all(power), second[power], first);
      value = convolution(second, instruction.recurrence == Recurrence::exp ? result : b, 1, power, power, first) *
              all(inverse);
      break;
    case Recurrence::log:
      value =
          (load(a[power], first) * all(power) - convolution(second, a, 1, power - 1, power, first)) / load(a[0], first);
      store(value, second[power], first);
      value = value * all(inverse);
      break;
    case Recurrence::sqrt:
      if (batch.program->is_typed) {
        if (power == 1) store(all(0.5) / load(result[0], first), second[0], first);
        value = (load(a[power], first) - self_convolution(result, 1, power, first)) * load(second[0], first);
        break;
      }
      value = (load(a[power], first) - convolution(result, result, 1, power - 1, power, first)) /
              (all(2) * load(result[0], first));
      break;
    case Recurrence::abs:
      value = load(a[power], first) * load(batch.constants[instruction.constant], first);
      break;
    case Recurrence::select:
      value = chosen(load(batch.constants[instruction.constant], first), load(a[power], first), load(b[power], first));
      break;
    default:
      break;
  }
  store(value, result[power], first);
}

/// Computes the constants, and then every series up to the step's order, for one pack of lanes.
// NOLINTNEXTLINE(misc-definitions-in-headers)
HWY_NOINLINE void expand(Batch& batch, Step& step, std::size_t first) {
  const Program& program = *batch.program;
  // The C++ compiler must assume that a vector store can change any memory, so whatever the loops need is read into
  // locals once.
  Row* const constants = batch.constants.data();
  Row* const rows = step.coefficients.data();
  for (const auto [function, result, a, b, c] : program.constant_instructions)
    apply_to_pack(function, constants[a], constants[b], constants[c], constants[result], first);
  for (SeriesIndex variable = 0; variable < program.moving.size(); ++variable)
    store(load(batch.moving[variable], first), *step.series(variable), first);

  for (const ExpansionStep& next : std::span(batch.expansion)) {
    const int power = next.power;
    const int powers = next.powers;
    const Row* const operand = rows + next.operands[0];
    Row* const result = rows + next.result;
    if (next.kind == ExpansionStep::Kind::copy) {
      for (int k = 0; k < powers; ++k) store(load(operand[k], first) * all(next.scales[k]), result[k], first);
    } else if (next.kind == ExpansionStep::Kind::two_terms) {
      combine_two(next, constants, rows, first);
    } else if (next.kind == ExpansionStep::Kind::sine_and_cosine && has_32_registers && powers == 2) {
      continue_sine_and_cosine_twice(operand - power, result - power, power, first);
    } else if (next.kind == ExpansionStep::Kind::sine_and_cosine) {
      for (int k = 0; k < powers; ++k) continue_sine_and_cosine(operand - power, result - power, power + k, first);
    } else if (next.kind == ExpansionStep::Kind::combination) {
      combine(next, constants, rows, first);
    } else if (power > 0 || !start_series(*next.instruction, batch, step, first)) {
      continue_series(*next.instruction, batch, step, power, inverses[power], first);
    }
  }
}

}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
