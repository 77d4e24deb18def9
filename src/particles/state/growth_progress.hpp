#pragma once

#include <cstdint>
#include <optional>

#include "core/archive.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// How far a growth of the radii has got, and what has been measured on the way. It is part of the State, because the
/// length of the next epoch depends on it. protocol/growth.hpp has the logic that reads and updates it.
struct GrowthProgress {
  /// What the tally has gained over some stretch of time, and the integral of the temperature over that stretch.
  struct Reading {
    double virial = 0;
    std::int64_t collisions = 0;
    double heat = 0;
  };

  /// An epoch is planned to have at most so many.
  static std::int64_t most_planned_collisions(std::size_t particles) {
    return 8 * static_cast<std::int64_t>(particles) + 500;
  }

  /// The growth rate, relative to the radii at the epoch's start.
  double rate = 0;
  double end_time = never;
  /// The packing fraction at which the given duration or the given packing fraction ends the growth.
  std::optional<double> last_fraction;
  double last_compressibility = never;
  /// The temperature that the velocities are rescaled to, since growth would heat the particles without bound.
  double held_temperature = 0;
  bool ends_at_fraction = false;

  /// The tally's totals at the epoch's start, and its total impulse on walls and obstacles then.
  Reading totals;
  double impulse = 0;
  /// What has been gathered since `compressibility` was last measured.
  Reading gathered;
  double compressibility = 1;
  double start_temperature = 0;
  double next_length = 0;
  bool has_collided = false;
  /// The times from the epoch's start until the packing fraction is reached, and until the largest ball fills the box.
  double until_full = never;
  double until_too_large = never;

  /// A growth that is too fast for its end to be a true jam is eased, once, by making the particles hotter.
  bool may_ease = false;
  /// This is zero unless the growth has been eased.
  double eased_temperature = 0;
  /// Easing disturbs the pressure, so the pressure is ignored until the count of collisions has reached this number.
  std::int64_t relaxed_at = 0;

  void transfer(Archive& archive, std::uint32_t version) {
    archive(rate, end_time, last_fraction, last_compressibility, held_temperature, ends_at_fraction, impulse,
            compressibility, start_temperature, next_length, has_collided, until_full, until_too_large);
    for (Reading* reading : {&totals, &gathered}) archive(reading->virial, reading->collisions, reading->heat);
    if (version >= 2) archive(may_ease, eased_temperature, relaxed_at);
  }
};

}  // namespace carom
