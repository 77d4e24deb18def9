#pragma once

#include "carom/run/run.hpp"

namespace carom {

/// Shows progress on standard error: one changing line on a terminal, and ever rarer lines in a log.
class ProgressMeter {
 public:
  ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  /// Clears the changing line.
  ~ProgressMeter();

  void show(const Progress& progress);

 private:
  bool on_terminal_;
  double interval_;
  Progress shown_;
};

}  // namespace carom
