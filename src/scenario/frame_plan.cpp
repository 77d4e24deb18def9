#include "scenario/frame_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace carom {

FramePlan::FramePlan(const Setting& output, double t_end, double default_interval) : t_end_(t_end) {
  times_ = {0, t_end};
  if (const auto listed = output.find("frame_times")) {
    for (const Setting& time : listed->elements()) {
      if (time.real() > t_end) time.refuse(fmt::format("use a time up to t_end, which is {}", t_end));
      times_.push_back(time.real());
    }
  } else {
    const Setting interval = output.resolve("frame_interval", default_interval);
    interval_ = interval.real();
    constexpr double most_frames = 1e12;
    if (interval_ > 0 && t_end / interval_ > most_frames) {
      interval.refuse(fmt::format("that makes {:.3g} frames, and the limit is {:g}. Use a longer interval",
                                  t_end / interval_, most_frames));
    }
  }
  std::ranges::sort(times_);
  times_.erase(std::ranges::unique(times_).begin(), times_.end());

  // A multiple of the interval that misses the end only by rounding is the last frame.
  count_ = interval_ > 0 && t_end > 0
               ? static_cast<std::uint64_t>(std::max(std::ceil(t_end / interval_ * (1 - 1e-14)), 1.0)) + 1
               : times_.size();
}

double FramePlan::time_of(std::uint64_t frame) const {
  if (frame + 1 == count_) return t_end_;
  return interval_ > 0 ? static_cast<double>(frame) * interval_ : times_[frame];
}

}  // namespace carom
