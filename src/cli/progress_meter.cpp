#include "cli/progress_meter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <string>

#include "core/stopwatch.hpp"

namespace carom {
namespace {

const char* const clear_line = "\r\033[K";

double longer_in_a_log(double interval) { return std::min(1.25 * interval, 600.0); }

std::string duration_text(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 172800 ? fmt::format("{:.1f} h", seconds / 3600) : fmt::format("{:.3g} days", seconds / 86400);
}

}  // namespace

ProgressMeter::ProgressMeter()
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      interval_(on_terminal_ ? 0.25 : 1),
      set_up_watch_([this](const std::stop_token& stop) { watch_set_up(stop); }) {}

ProgressMeter::~ProgressMeter() {
  set_up_watch_ = {};
  clear();
}

void ProgressMeter::clear() const {
  if (on_terminal_) std::fputs(clear_line, stderr);
}

void ProgressMeter::print(const std::string& line) const {
  std::fputs((on_terminal_ ? clear_line + line : line + "\n").c_str(), stderr);
}

void ProgressMeter::watch_set_up(const std::stop_token& stop) {
  const Stopwatch watch;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  for (double wait = 1;; wait = on_terminal_ ? 0.25 : longer_in_a_log(wait)) {
    if (stopped.wait_for(lock, stop, std::chrono::duration<double>(wait), [&] { return stop.stop_requested(); }))
      return;
    print(fmt::format("set-up, {} so far{}", duration_text(watch.seconds()),
                      task_.empty() ? "" : fmt::format(": {} ({:.0f} %)", task_, 100 * share_)));
    task_.clear();
  }
}

void ProgressMeter::attach(RunOptions& options) {
  options.on_set_up = [this](std::string_view task, double share) {
    const std::scoped_lock lock(mutex_);
    task_ = task;
    share_ = share;
  };
  options.on_progress = [this, before = options.on_progress](const Progress& progress) {
    if (before) before(progress);
    show(progress);
  };
  options.on_note = [this, tell = options.on_note](const std::string& note) {
    clear();
    if (tell) tell(note);
  };
}

/// Estimates the remaining time from the recent rate. The mean rate would mislead: a gas that settles into a pile slows
/// down a hundredfold, and a resumed run begins midway.
std::string ProgressMeter::time_left(const Sample& now, double whole) const {
  if (now.done >= whole) return duration_text(0);
  const Sample& then = samples_.front();
  return now.done > then.done
             ? duration_text((whole - now.done) * (now.seconds - then.seconds) / (now.done - then.done))
             : "unknown time";
}

void ProgressMeter::show(const Progress& progress) {
  set_up_watch_ = {};
  const double elapsed = progress.seconds - shown_.seconds;
  const bool of_members = progress.members > 0;
  const double whole = of_members ? static_cast<double>(progress.members) : progress.t_end;
  const double done = of_members ? progress.members_done : progress.time;
  // Members finish in bursts, so their rate is averaged over more seconds.
  const double memory = of_members ? 10 : 1;
  if (samples_.empty() || progress.seconds >= samples_.back().seconds + memory / 8)
    samples_.push_back({progress.seconds, done});
  while (samples_.size() > 1 && samples_[1].seconds <= progress.seconds - memory) samples_.pop_front();
  if (elapsed < interval_ && done < whole) return;

  const double share = whole > 0 ? done / whole : 1;
  const double work =
      of_members ? done - shown_.members_done : static_cast<double>(progress.collisions - shown_.collisions);
  const std::string place = of_members
                                ? fmt::format("{:.0f} of {} {}", std::floor(done), progress.members, progress.unit)
                                : fmt::format("t = {:.6g} of {:.6g}", done, whole);
  const std::string line =
      fmt::format("{} ({:.0f} %), {:.3g} {}/s, {} left", place, 100 * share, work / std::max(elapsed, 1e-9),
                  of_members ? progress.unit : "collisions", time_left({progress.seconds, done}, whole));
  print(line);
  shown_ = progress;
  if (!on_terminal_) interval_ = longer_in_a_log(interval_);
}

}  // namespace carom
