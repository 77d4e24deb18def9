#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "hybrid/expansion.hpp"
#include "hybrid/program.hpp"
#include "numerics/polynomial.hpp"

// The vectorised Taylor integrator. Members that are in the same mode step together, one in each SIMD lane, and each
// has its own time and step length. No lane's result depends on another lane, or on the width of the processor's
// vectors.
namespace carom::hybrid {

inline constexpr std::size_t lane_count = 32;

/// A set of lanes, in which bit k stands for lane k.
using LaneSet = std::uint32_t;

/// One number for each lane, aligned for the widest vectors.
struct alignas(64) Row : std::array<double, lane_count> {};

inline constexpr double no_guard = -1;

/// The members in the lanes of one mode, as they are between steps. Each quantity is a Row, so that a vector loads it
/// for several members at once. Indices and counts are doubles too, for the same reason.
struct Batch {
  const Program* program = nullptr;
  std::vector<ExpansionStep> expansion;
  LaneSet occupied = 0;
  /// One row for each of the program's constants.
  std::vector<Row> constants;
  /// One row for each variable that has a flow in this mode.
  std::vector<Row> moving;
  Row time{};
  /// The time at which each lane is interrupted at the latest.
  Row horizon{};
  Row steps_left{};
  /// The index of the program's guard that each lane lies exactly on, or `no_guard`. It is cleared once the lane has
  /// moved. For a typed model it is zero until then, and each guard's `contact` says whether the lane lies on it.
  Row on_guard{};
  /// For a typed model, the length of the last step that the tolerance would have allowed.
  Row last_length{};
  /// The lanes that leave their `on_guard` along its tangent.
  LaneSet tangential = 0;
};

/// The working memory for one step of a batch: the Taylor coefficients, and where each lane's step ends. Nothing in it
/// is needed after the step, so all modes share one.
struct Step {
  double tolerance = 0;
  /// The degree of the moving variables' series. The degree of the other series is one less.
  int order = 0;
  /// Each series has `rows_a_series` rows, one for each power of time.
  std::vector<Row> coefficients;

  Row length{};
  Row end_time{};
  /// The index of the program's guard that each lane's step ends on, or `no_guard`.
  Row crossed{};
  /// The lanes whose step was cut short at their `horizon`.
  LaneSet at_end = 0;

  static constexpr std::size_t rows_a_series = max_polynomial_degree + 1;
  [[nodiscard]] Row* series(SeriesIndex index) { return coefficients.data() + index * rows_a_series; }
};

/// The two halves of a step, compiled for one instruction set. They are separate so that frames can be recorded in
/// between, from the series and the state at the start of the step.
struct LaneKernels {
  std::string_view target;

  /// Computes the Taylor series, and finds how far each lane goes: as far as the tolerance allows, to a guard, or to
  /// its end.
  void (*plan)(Batch& batch, Step& step);

  /// Takes the step. Returns the lanes that have crossed a guard, ended, overflowed or run out of steps.
  LaneSet (*advance)(Batch& batch, Step& step);
};

/// The kernels for every instruction set that this processor has, the fastest first.
std::span<const LaneKernels> lane_kernels();

}  // namespace carom::hybrid
