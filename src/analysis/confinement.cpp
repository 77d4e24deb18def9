#include "analysis/confinement.hpp"

#include <algorithm>

#include "core/vector_math.hpp"

namespace carom {

void Confinement::add(double time, std::span<const Vec3> places) {
  Reach now = reaches_.empty() ? Reach{time, places.front(), places.front()} : reaches_.back();
  now.time = time;
  for (const Vec3& place : places) {
    now.low = per_axis_min(now.low, place);
    now.high = per_axis_max(now.high, place);
  }
  if (reaches_.size() > 1 && reaches_.back().time < 2 * reaches_[reaches_.size() - 2].time) reaches_.pop_back();
  reaches_.push_back(now);
}

double Confinement::width(int axis) const {
  if (reaches_.empty()) return never;
  const Reach& now = reaches_.back();
  const auto later = std::ranges::upper_bound(reaches_, now.time / 4, {}, &Reach::time);
  if (later == reaches_.begin()) return never;
  const Reach& early = *(later - 1);
  const double side = now.high[axis] - now.low[axis];
  return side <= 1.05 * (early.high[axis] - early.low[axis]) ? side : never;
}

}  // namespace carom
