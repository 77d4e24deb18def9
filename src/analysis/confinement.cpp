#include "analysis/confinement.hpp"

#include <algorithm>

#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

void Confinement::add(double time, std::span<const Vec3> places) {
  if (places.empty()) return;
  Bounds bounds = reaches_.empty() ? Bounds{places.front(), places.front()} : reaches_.back().bounds;
  for (const Vec3& place : places) bounds = enclosing(bounds, place);
  if (reaches_.size() > 1 && reaches_.back().time < 2 * reaches_[reaches_.size() - 2].time) reaches_.pop_back();
  reaches_.push_back({time, bounds});
}

double Confinement::width(int axis) const {
  if (reaches_.empty()) return never;
  const Reach& now = reaches_.back();
  const auto later = std::ranges::upper_bound(reaches_, now.time / 4, {}, &Reach::time);
  if (later == reaches_.begin()) return never;
  const Reach& early = *(later - 1);
  const double side = now.bounds.size()[axis];
  return side <= 1.05 * early.bounds.size()[axis] ? side : never;
}

}  // namespace carom
