#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "hybrid/program.hpp"
#include "numerics/polynomial.hpp"

// Members that are in the same mode step together, one in each lane, each with its own time and step. No lane's result
// depends on another's, or on the width of the vectors.
namespace carom::hybrid {

inline constexpr std::size_t lane_count = 32;

/// Bit k stands for lane k.
using LaneSet = std::uint32_t;

struct alignas(64) Row : std::array<double, lane_count> {};

inline constexpr double no_guard = -1;

/// The members of one mode, between steps.
struct Batch {
  const Program* program = nullptr;
  LaneSet occupied = 0;
  std::vector<Row> constants;
  std::vector<Row> moving;
  Row time{};
  Row t_end{};
  Row steps_left{};
  /// The program's guard that a lane lies on until it has moved, and the lanes that leave theirs along the tangent.
  Row on_guard{};
  LaneSet tangential = 0;
};

/// One step of a batch.
struct Step {
  double tolerance = 0;
  /// The degree of the moving variables' series. That of the others is one less.
  int order = 0;
  std::vector<Row> coefficients;

  Row length{};
  Row end_time{};
  /// The program's guard that the step ends on.
  Row crossed{};
  LaneSet at_end = 0;

  static constexpr std::size_t rows_a_series = max_polynomial_degree + 1;
  [[nodiscard]] Row* series(SeriesIndex index) { return coefficients.data() + index * rows_a_series; }
};

struct LaneKernels {
  std::string_view target;

  /// Expands the motion, and finds how far each lane goes: as far as the tolerance allows, to a guard, or to its end.
  void (*plan)(Batch& batch, Step& step);

  /// Takes the step. Returns the lanes that have crossed a guard, ended, overflowed or run out of steps.
  LaneSet (*advance)(Batch& batch, Step& step);
};

/// For every instruction set that this processor has, the fastest first.
std::span<const LaneKernels> lane_kernels();

}  // namespace carom::hybrid
