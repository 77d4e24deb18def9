#pragma once

#include <cstdint>
#include <vector>

#include "scenario/setting.hpp"

namespace carom {

/// When frames are written. The first is at time zero and the last at the end.
class FramePlan {
 public:
  /// From the [output] table.
  FramePlan(const Setting& output, double t_end, double default_interval);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double time_of(std::uint64_t frame) const;

 private:
  double t_end_;
  double interval_ = 0;
  /// Used if there is no interval.
  std::vector<double> times_;
  std::uint64_t count_ = 0;
};

}  // namespace carom
