#include <bit>

#include "hybrid/lanes.hpp"
#include "numerics/sine.hpp"

// The Taylor coefficients of a batch's motion, power by power, by the recurrences of automatic differentiation (Jorba
// and Zou 2005). Included once for each instruction set, after pack-inl.hpp.
HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

/// The lanes beyond this are empty.
HWY_INLINE std::size_t used_lanes(const Batch& batch) { return lane_count - std::countl_zero(batch.occupied); }

HWY_INLINE void apply_to_row(Function function, const Row& a, const Row& b, Row& result, std::size_t lanes) {
  for (std::size_t first = 0; first < lanes; first += pack_lanes) {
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
      default:
        for (std::size_t lane = first; lane < first + pack_lanes; ++lane) result[lane] = apply(function, a[lane], 0);
    }
  }
}

/// The sum of `a[j] b[power - j]` for j from `from` to `to`.
HWY_INLINE Pack convolution(const Row* a, const Row* b, int from, int to, int power, std::size_t first) {
  Pack sum = all(0);
  for (int j = from; j <= to; ++j) sum = sum + load(a[j], first) * load(b[power - j], first);
  return sum;
}

HWY_INLINE Pack combine(const Combination& combination, const Batch& batch, Step& step, int power, std::size_t first) {
  Pack sum = power == 0 ? load(batch.constants[combination.offset], first) : all(0);
  for (const Term& term : combination.terms) {
    const Pack value = load(step.series(term.series)[power], first);
    sum = sum + (term.is_unit ? value : value * load(batch.constants[term.factor], first));
  }
  return sum;
}

HWY_NOINLINE void start_sine_and_cosine(const double* HWY_RESTRICT angles, double* HWY_RESTRICT sines,
                                        double* HWY_RESTRICT cosines) {
  for (std::size_t lane = 0; lane < pack_lanes; ++lane) {
    const SineAndCosine both = sine_and_cosine(angles[lane]);
    sines[lane] = both.sine;
    cosines[lane] = both.cosine;
  }
}

/// From sin' = a' cos and cos' = -a' sin. `slopes[j]` is j times the angle's coefficient.
HWY_INLINE void continue_sine_and_cosine(Row* sine, Row* cosine, const Row* slopes, int power, double inverse,
                                         std::size_t first) {
  Pack sine_sum = all(0);
  Pack cosine_sum = all(0);
  for (int j = 1; j <= power; ++j) {
    const Pack slope = load(slopes[j], first);
    sine_sum = sine_sum + slope * load(cosine[power - j], first);
    cosine_sum = cosine_sum - slope * load(sine[power - j], first);
  }
  store(sine_sum * all(inverse), sine[power], first);
  store(cosine_sum * all(inverse), cosine[power], first);
}

/// The coefficient of power zero, where that needs more than the recurrence. Returns whether it did.
HWY_INLINE bool start_series(const SeriesInstruction& instruction, Batch& batch, Step& step, std::size_t lanes) {
  const Row& a = *step.series(instruction.a);
  Row& result = *step.series(instruction.result);
  switch (instruction.recurrence) {
    case Recurrence::sine_and_cosine:
      for (std::size_t first = 0; first < lanes; first += pack_lanes) {
        start_sine_and_cosine(&a[first], &result[first], &(*step.series(instruction.result + 1))[first]);
      }
      return true;
    case Recurrence::exp:
      apply_to_row(Function::exp, a, a, result, lanes);
      return true;
    case Recurrence::log:
      apply_to_row(Function::log, a, a, result, lanes);
      return true;
    case Recurrence::sqrt:
      for (std::size_t first = 0; first < lanes; first += pack_lanes) store(sqrt(load(a, first)), result, first);
      return true;
    case Recurrence::abs:
      for (std::size_t first = 0; first < lanes; first += pack_lanes) {
        Row& signs = batch.constants[instruction.sign];
        const Pack sign = load(signs, first);
        store(select(equal(sign, all(0)), select(load(a, first) < all(0), all(-1), all(1)), sign), signs, first);
      }
      return false;
    default:
      return false;
  }
}

HWY_INLINE void continue_series(const SeriesInstruction& instruction, const Batch& batch, Step& step, int power,
                                double inverse, std::size_t first) {
  const Row* const a = step.series(instruction.a);
  const Row* const b = step.series(instruction.b);
  Row* const result = step.series(instruction.result);
  Row* const second = step.series(instruction.result + 1);
  Pack value = all(0);
  switch (instruction.recurrence) {
    case Recurrence::combination:
      value = combine(instruction.combination, batch, step, power, first);
      break;
    case Recurrence::product:
      value = convolution(a, b, 0, power, power, first);
      break;
    case Recurrence::quotient:
      value = (load(a[power], first) - convolution(b, result, 1, power, power, first)) / load(b[0], first);
      break;
    case Recurrence::sine_and_cosine: {
      Row* const slopes = step.series(instruction.result + 2);
      store(load(a[power], first) * all(power), slopes[power], first);
      continue_sine_and_cosine(result, second, slopes, power, inverse, first);
      return;
    }
    case Recurrence::exp:
      store(load(a[power], first) * all(power), second[power], first);
      value = convolution(second, result, 1, power, power, first) * all(inverse);
      break;
    case Recurrence::log:
      value =
          (load(a[power], first) * all(power) - convolution(second, a, 1, power - 1, power, first)) / load(a[0], first);
      store(value, second[power], first);
      value = value * all(inverse);
      break;
    case Recurrence::sqrt:
      value = (load(a[power], first) - convolution(result, result, 1, power - 1, power, first)) /
              (all(2) * load(result[0], first));
      break;
    case Recurrence::abs:
      value = load(a[power], first) * load(batch.constants[instruction.sign], first);
      break;
  }
  store(value, result[power], first);
}

HWY_NOINLINE void expand(Batch& batch, Step& step) {
  const Program& program = *batch.program;
  const std::size_t lanes = used_lanes(batch);
  for (const ConstantInstruction& instruction : program.constant_instructions) {
    apply_to_row(instruction.function, batch.constants[instruction.a], batch.constants[instruction.b],
                 batch.constants[instruction.result], lanes);
  }
  const auto moving = static_cast<SeriesIndex>(program.moving.size());
  for (SeriesIndex variable = 0; variable < moving; ++variable) {
    for (std::size_t first = 0; first < lanes; first += pack_lanes) {
      store(load(batch.moving[variable], first), *step.series(variable), first);
    }
  }

  double inverse = 0;
  for (int power = 0; power < step.order; ++power) {
    for (const SeriesInstruction& instruction : program.series_instructions) {
      if (power == 0 && start_series(instruction, batch, step, lanes)) continue;
      for (std::size_t first = 0; first < lanes; first += pack_lanes) {
        continue_series(instruction, batch, step, power, inverse, first);
      }
    }
    inverse = 1.0 / (power + 1);
    for (SeriesIndex variable = 0; variable < moving; ++variable) {
      for (std::size_t first = 0; first < lanes; first += pack_lanes) {
        store(combine(program.rates[variable], batch, step, power, first) * all(inverse),
              step.series(variable)[power + 1], first);
      }
    }
  }
}

}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
