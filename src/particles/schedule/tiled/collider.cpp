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
  const auto terms = [&](auto& column) { return std::span(column).first(batch_.term_count); };
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) {
    tally.virial[k].add(terms(batch_.virial[k]));
    if (epoch.fluxes != Fluxes::none) tally.fluxes.momentum[k].add(terms(batch_.carried_momentum[k]));
  }
  for (int axis = 0; axis < epoch.dimensions && epoch.fluxes == Fluxes::momentum_and_energy; ++axis)
    tally.fluxes.energy[axis].add(terms(batch_.carried_energy[axis]));
  if (epoch.pairs_change_energy()) tally.energy.add(terms(batch_.heat), terms(batch_.timed_heat));
  batch_.term_count = 0;
}

}  // namespace carom
