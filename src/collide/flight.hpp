#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "collide/epoch_parameters.hpp"
#include "collide/fall.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// A particle's state at its last physical event, from which it flies freely or falls until its next.
///
/// Only such an event, or the start of an epoch, writes a flight. Frames, measurements and a scheduler's book-keeping
/// evaluate a copy at their own time, so they add no rounding to the motion. A flight fills exactly one cache line, in
/// the order in which the vector kernels load it; whatever else an event changes belongs in the SideState.
struct alignas(64) Flight {
  /// This is not wrapped into the box until the epoch ends.
  Vec3 position;
  /// Under drag, the true velocity is this times the epoch's pace.
  Vec3 velocity;
  /// The event's time since the epoch began, so it is never negative.
  double time;
  /// The radius at the epoch's start.
  double radius;
};

/// The most flights that a vector register holds.
inline constexpr std::size_t most_flight_lanes = 8;
/// Lanes that are left over at the end of a batch read this flight.
inline constexpr Flight idle_flight{};
/// The earliest time at which an epoch can have an event.
inline constexpr double first_instant = 1e-300;

namespace scalar {
#include "collide/generic/arithmetic-inl.hpp"
#include "collide/generic/free_flight-inl.hpp"
}  // namespace scalar

[[gnu::always_inline]] inline Vec3 position_at(const Flight& flight, double time, const EpochParameters& epoch) {
  return scalar::position_at(flight, time, epoch);
}

[[gnu::always_inline]] inline Vec3 velocity_at(const Flight& flight, double time, const EpochParameters& epoch) {
  return scalar::velocity_at(flight, time, epoch);
}

inline void move_to(Flight& flight, double time, const EpochParameters& epoch) { scalar::move_to(flight, time, epoch); }

/// A ball that has been absorbed keeps its place in the arrays until the epoch ends, so that the event can be undone.
/// Its velocity is not a number, which gives it no contact with anything.
inline bool is_absorbed(const Flight& flight) { return std::isnan(flight.velocity[0]); }

inline double tilt_at(double time, const EpochParameters& epoch) { return scalar::tilt_at(time, epoch); }

/// The same tilt, less whole periods along x.
inline double least_tilt_at(double time, const EpochParameters& epoch) {
  const double tilt = tilt_at(time, epoch);
  return tilt - epoch.periods_in_tilt(tilt) * epoch.period[0];
}

inline double next_instant(double time) { return scalar::next_instant(time); }

}  // namespace carom
