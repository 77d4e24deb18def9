#pragma once

#include <cstdint>
#include <vector>

#include "io/h5md_layout.hpp"
#include "scenario/setting.hpp"

namespace carom {

/// When frames are written, and what they hold. The first is at time zero and the last at the end.
class FramePlan {
 public:
  /// From the [output] table.
  FramePlan(const Setting& output, double t_end, double particles);

  [[nodiscard]] const FrameFields& fields() const { return fields_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double time_of(std::uint64_t frame) const;

 private:
  FrameFields fields_;
  double t_end_;
  double interval_ = 0;
  /// Used if there is no interval.
  std::vector<double> times_;
  std::uint64_t count_ = 0;
};

}  // namespace carom
