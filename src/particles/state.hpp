#pragma once

#include <array>
#include <cstdint>

#include "carom/particles/system.hpp"
#include "collide/flight.hpp"
#include "core/big_vector.hpp"
#include "particles/stall_watch.hpp"
#include "particles/tally.hpp"

namespace carom {

/// Typical magnitudes at the start of an epoch.
struct Scales {
  double smallest_radius = 0;
  double mean_radius = 0;
  double largest_radius = 0;
  /// The side of the cube that each particle would have in an evenly filled box.
  double spacing = 0;
  /// Speeds include what falling would add.
  double rms_speed = 0;
  double top_speed = 0;
  /// A rough time between one particle's events.
  double free_time = never;
};

/// All that defines the motion from here on. Schedulers hold nothing that they cannot work out again from this.
///
/// A double resolves only 10^-7 at t = 10^9, so time is cut into epochs, and events are timed from their epoch's start.
/// The lengths of epochs depend on the motion alone.
struct State {
  Box box;
  Space space;
  Scales scales;

  /// By id.
  BigVector<Flight> flights;
  BigVector<double> masses;
  BigVector<std::int32_t> species;
  /// As of the epoch's start.
  BigVector<std::array<std::int32_t, 3>> images;

  double epoch_start = 0;
  double epoch_length = never;
  /// Since the epoch's start. Every event before this has happened, and none at or after it.
  double now = 0;
  /// Since the run's start, as it was asked for: `epoch_start + now` may differ by rounding.
  double time = 0;

  Tally tally;
  StallWatch stall_watch;

  [[nodiscard]] std::size_t size() const { return flights.size(); }
};

/// The state at time zero of a system that has passed validate().
State make_state(const ParticleSystem& system);

/// Starts every particle's next flight now, wraps it into the box and sets the clock to zero.
void end_epoch(State& state);

/// Derives the space, the scales and the epoch's length from the box and from flights that all start at zero.
void begin_epoch(State& state);

/// Gives the hop speed to every ball that lies on a wall which supports it, and would otherwise never leave the
/// instant. Follows begin_epoch at the start and after imposed changes.
void lift_resting_balls(State& state);

/// A particle now, wrapped into the box.
Particle particle_now(const State& state, std::size_t id);

}  // namespace carom
