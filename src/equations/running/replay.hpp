#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "equations/chart.hpp"
#include "equations/running/trace.hpp"
#include "hybrid/dynamics.hpp"

namespace carom::equations {

/// The error that a step has left in its moving variable number `variable`, whose value is now `value`. A step, and the
/// place of the event that ends it, are exact only to a `share` of the motion in that step.
inline double error_of_step(hybrid::Step& step, std::size_t lane, hybrid::SeriesIndex variable, double value,
                            double share) {
  const hybrid::Row* const series = step.series(variable);
  return share * (std::abs(value - series[0][lane]) + std::abs(series[1][lane] * step.length[lane]));
}

/// The `share` of error_of_step() for a program's steps.
inline double share_of_error(const hybrid::Program& program, double tolerance) {
  return std::max(program.method == hybrid::Method::series ? tolerance : 0, 0x1p-50);
}

/// Runs a Trace for several members at once. Each operation is a short loop over them, which the compiler vectorises.
class Replay {
 public:
  explicit Replay(const Chart& chart);

  /// Members that have just taken one step together.
  struct Group {
    const hybrid::Program* program = nullptr;
    hybrid::Step* step = nullptr;
    /// This is as for error_of_step().
    double share = 0;
    std::size_t size = 0;
    /// Each member's lane, and the values of its symbols.
    std::array<std::size_t, hybrid::lane_count> lanes{};
    std::array<double*, hybrid::lane_count> values{};
  };

  /// Returns the places in the group of the members that pass all checks. Those get the trace's assignments.
  hybrid::LaneSet run(const Trace& trace, const Group& group);

 private:
  struct Column {
    hybrid::Row values;
    hybrid::Row errors;
  };

  void load(const Trace& trace, const Group& group);
  void compute(const hybrid::TapeInstruction& instruction, std::size_t count);
  [[nodiscard]] hybrid::LaneSet check(const Trace& trace, std::size_t count) const;

  const Chart& chart_;
  std::vector<bool> is_variable_;
  /// One for each slot of the trace.
  std::vector<Column> columns_;
};

}  // namespace carom::equations
