#include "particles/schedule/tiled/collider.hpp"

#include <span>
#include <utility>

namespace carom {

void Collider::run(CollisionKernel kernel, const EpochParameters& epoch, Tally& tally) {
  if (count_ == 0) return;
  tally.collisions += static_cast<std::int64_t>(count_);
  tally.guarded_collisions += kernel(batch_, std::exchange(count_, 0), epoch);
  if (batch_.term_count + CollisionBatch::capacity > CollisionBatch::term_capacity) flush(epoch, tally);
}

void Collider::flush(const EpochParameters& epoch, Tally& tally) {
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k)
    tally.virial[k].add(std::span(batch_.virial[k]).first(batch_.term_count));
  if (epoch.pairs_change_energy()) {
    tally.energy.add(std::span(batch_.heat).first(batch_.term_count),
                     std::span(batch_.timed_heat).first(batch_.term_count));
  }
  batch_.term_count = 0;
}

}  // namespace carom
