#pragma once

#include <algorithm>
#include <vector>

#include "particles/state/state.hpp"

namespace carom {

/// Says which periodic images a ball must try when it is tested against all others, and for how long those suffice.
///
/// The images are chosen around the one that is nearest at some instant. No other can be touched until the pair has
/// moved by a certain distance, the room, along a periodic axis. That holds before the instant as well as after it.
struct ImageWatch {
  ImageWatch() = default;

  explicit ImageWatch(const State& state) {
    const double contact = 2 * state.scales.largest_radius * state.epoch.reach;
    // Further images multiply the cost of a prediction, but with little room a ball predicts many times in one flight.
    offsets = images_within(contact + std::min(state.scales.free_path() / 8, contact / 4), state.epoch);
    for (int axis = 0; axis < 3; ++axis) {
      // A millionth of the period is kept back for rounding. images_within() leaves a thousandth at least.
      const double period = state.epoch.period[axis];
      if (period > 0) inverse_room[axis] = 1 / ((offsets.back()[axis] + 0.499999) * period - contact);
    }
  }

  /// The images to try, as offsets from the nearest.
  std::vector<Vec3> offsets;
  /// It is zero along an axis that is not periodic.
  Vec3 inverse_room{};
};

}  // namespace carom
