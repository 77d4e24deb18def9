#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "collide/collision_batch.hpp"
#include "particles/state/tally.hpp"

namespace carom {

/// Collects collisions of different particles with their nearest images, and carries them out together in vector
/// lanes. Each thread has its own.
class Collider {
 public:
  Collider(std::span<const Flight> flights, SideState& side) : batch_{.first_flight = flights.data(), .side = &side} {}

  /// The batch must hold fewer than CollisionBatch::capacity collisions.
  void add(Flight& a, double mass_a, Flight& b, double mass_b, double contact_factor, double time) {
    const std::size_t index = count_++;
    batch_.a[index] = &a;
    batch_.b[index] = &b;
    batch_.mass_a[index] = mass_a;
    batch_.mass_b[index] = mass_b;
    batch_.contact_factor[index] = contact_factor;
    batch_.time[index] = time;
  }

  /// Carries out the collisions. Their virial and heat reach the tally once there are many terms, or at flush().
  /// `species` is as in a CollisionBatch.
  void run(CollisionKernel kernel, const std::int32_t* species, const EpochParameters& epoch, Tally& tally);
  void flush(const EpochParameters& epoch, Tally& tally) { tally.take(batch_.terms, epoch); }

  /// The terms that wait for the tally, with room for those of an event that is carried out elsewhere. The batch must
  /// be empty.
  PairTerms& terms_with_room(const EpochParameters& epoch, Tally& tally) {
    if (batch_.terms.count == PairTerms::capacity) flush(epoch, tally);
    return batch_.terms;
  }

  void clear() { count_ = batch_.terms.count = 0; }

 private:
  CollisionBatch batch_;
  std::size_t count_ = 0;
};

}  // namespace carom
