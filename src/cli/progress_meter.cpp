#include "cli/progress_meter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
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
  const bool of_members = progress.members > 0;
  const double whole = of_members ? static_cast<double>(progress.members) : progress.t_end;
  const double done = of_members ? progress.members_done : progress.time;
  if (elapsed < interval_ && done < whole) return;

  const double share = whole > 0 ? done / whole : 1;
  const double work =
      of_members ? done - shown_.members_done : static_cast<double>(progress.collisions - shown_.collisions);
  const std::string place = of_members ? fmt::format("{:.0f} of {} members", std::floor(done), progress.members)
                                       : fmt::format("t = {:.6g} of {:.6g}", done, whole);
  const std::string line =
      fmt::format("{} ({:.0f} %), {:.3g} {}/s, {} left", place, 100 * share, work / std::max(elapsed, 1e-9),
                  of_members ? "members" : "collisions",
                  share > 1e-12 ? duration_text(progress.seconds * (1 - share) / share) : "unknown time");
  std::fputs((on_terminal_ ? clear_line + line : line + "\n").c_str(), stderr);
  shown_ = progress;
  if (!on_terminal_) interval_ = std::min(1.25 * interval_, 600.0);
}

}  // namespace carom
