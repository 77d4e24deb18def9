#include "scenario/frame_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace carom {
namespace {

FrameFields read_fields(const Setting& output) {
  const std::vector<Setting> listed = output["fields"].elements();
  const auto has = [&](std::string_view name) { return std::ranges::count(listed, name, &Setting::text) > 0; };
  if (has("image") && !has("position")) output["fields"].refuse(R"(images mean nothing alone. Add "position")");
  return {.position = has("position"),
          .velocity = has("velocity"),
          .image = has("image"),
          .single_precision = output["precision"].text() == "single"};
}

double default_interval(double t_end, double frame_bytes) {
  const double intervals = std::min(std::floor(1e9 / frame_bytes) - 1, 100.0);
  return intervals > 1 ? t_end / intervals : 0;
}

}  // namespace

FramePlan::FramePlan(const Setting& output, double t_end, double particles)
    : fields_(read_fields(output)), t_end_(t_end) {
  times_ = {0, t_end};
  if (const auto listed = output.find("frame_times")) {
    for (const Setting& time : listed->elements()) {
      if (time.real() > t_end) time.refuse(fmt::format("use a time up to t_end, which is {}", t_end));
      times_.push_back(time.real());
    }
  } else {
    const Setting interval = output.resolve("frame_interval", default_interval(t_end, fields_.frame_bytes(particles)));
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
