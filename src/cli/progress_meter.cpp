#include "cli/progress_meter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace carom {
namespace {

const char* const clear_line = "\r\033[K";

std::string duration_text(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 172800 ? fmt::format("{:.1f} h", seconds / 3600) : fmt::format("{:.3g} days", seconds / 86400);
}

}  // namespace

ProgressMeter::ProgressMeter() : on_terminal_(isatty(STDERR_FILENO) != 0), interval_(on_terminal_ ? 0.25 : 1) {}

ProgressMeter::~ProgressMeter() {
  if (on_terminal_) std::fputs(clear_line, stderr);
}

void ProgressMeter::show(const Progress& progress) {
  const double elapsed = progress.seconds - shown_.seconds;
  if (elapsed < interval_ && progress.time < progress.t_end) return;

  const double share = progress.t_end > 0 ? progress.time / progress.t_end : 1;
  const double rate = static_cast<double>(progress.collisions - shown_.collisions) / std::max(elapsed, 1e-9);
  const double seconds_left = progress.seconds * (1 - share) / share;
  const std::string line =
      fmt::format("t = {:.6g} of {:.6g} ({:.0f} %), {:.3g} collisions/s, {} left", progress.time, progress.t_end,
                  100 * share, rate, share > 1e-12 ? duration_text(seconds_left) : "unknown time");
  std::fputs((on_terminal_ ? clear_line + line : line + "\n").c_str(), stderr);
  shown_ = progress;
  if (!on_terminal_) interval_ = std::min(1.25 * interval_, 600.0);
}

}  // namespace carom
