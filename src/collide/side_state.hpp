#pragma once

#include <cstddef>
#include <span>

#include "collide/epoch_parameters.hpp"
#include "core/big_vector.hpp"

namespace carom {

/// What events change in a particle apart from its Flight, such as a spin: a few numbers that the PairRule defines.
///
/// Predictions read flights many times for each event, and a flight fills its cache line. These numbers are needed only
/// when an event happens, so they lie in an array of their own, in the order of the flights. The schedulers sort, log
/// and undo them, and checkpoints save them, without knowing what they mean. Most runs have none, and no array.
struct SideState {
  /// How many numbers each particle has.
  std::size_t width = 0;
  BigVector<double> values;

  /// The numbers of the particle whose flight has this place.
  [[nodiscard]] std::span<double> at(std::size_t place) { return {values.data() + place * width, width}; }
  [[nodiscard]] std::span<const double> at(std::size_t place) const { return {values.data() + place * width, width}; }
};

/// The spin that a ball's side state holds, or zero in an epoch without spin.
inline Vec3 spin_in(std::span<const double> side, const EpochParameters& epoch) {
  return epoch.has_spin() ? Vec3{side[0], side[1], side[2]} : Vec3{};
}

inline Vec3 spin_of(const CollidingBall& ball, const EpochParameters& epoch) {
  return spin_in({ball.side, epoch.pair_rule->side_values}, epoch);
}

}  // namespace carom
