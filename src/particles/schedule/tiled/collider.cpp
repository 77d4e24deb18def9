#include "particles/schedule/tiled/collider.hpp"

#include <utility>

namespace carom {

void Collider::run(CollisionKernel kernel, const std::int32_t* species, const EpochParameters& epoch, Tally& tally) {
  if (count_ == 0) return;
  batch_.species = species;
  tally.collisions += static_cast<std::int64_t>(count_);
  tally.guarded_collisions += kernel(batch_, std::exchange(count_, 0), epoch);
  if (batch_.terms.count + CollisionBatch::capacity > PairTerms::capacity) flush(epoch, tally);
}

}  // namespace carom
