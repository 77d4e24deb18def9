#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/flight.hpp"
#include "core/big_vector.hpp"
#include "particles/event.hpp"
#include "particles/growth.hpp"
#include "particles/scales.hpp"
#include "particles/stall_watch.hpp"
#include "particles/tally.hpp"

namespace carom {

/// All that defines the motion from here on. Schedulers hold nothing that they cannot work out again from this.
///
/// A double resolves only 10^-7 at t = 10^9, so time is cut into epochs, and events are timed from their epoch's start.
/// Whatever touches all particles happens between two epochs, whose lengths depend on the motion alone.
struct State {
  Box box;
  Conditions conditions;
  Space space;
  Scales scales;
  /// Whether an obstacle can change the momentum along a periodic axis.
  bool has_scatterers = false;
  /// The r.m.s. speed at the start, or when anything first moved.
  double start_speed = 0;

  /// By id.
  BigVector<Flight> flights;
  BigVector<double> masses;
  BigVector<std::int32_t> species;
  /// As of the epoch's start.
  BigVector<std::array<std::int32_t, 3>> images;

  double epoch_start = 0;
  /// The sum of `epoch_start` and `space.horizon`, or exactly the time of what is due then.
  double epoch_end = never;
  /// Since the epoch's start. Every event before this has happened, and none at or after it.
  double now = 0;
  /// Since the run's start, as it was asked for: `epoch_start + now` may differ by rounding.
  double time = 0;

  /// When the rescaling thermostat was set, and how often it has acted since.
  double thermostat_start = 0;
  std::int64_t rescalings = 0;
  std::optional<GrowthRun> growth;

  Tally tally;
  StallWatch stall_watch;

  /// If set, schedulers add final events to `turns`, in any order.
  bool logs_events = false;
  std::vector<Turn> turns;

  [[nodiscard]] std::size_t size() const { return flights.size(); }

  [[nodiscard]] double contact_factor(Index id, Index other) const {
    return space.contacts.is_additive() ? 1 : space.contacts.factor(species[id], species[other]);
  }
};

/// The state at time zero of a system that has passed validate().
State make_state(const ParticleSystem& system);

/// A particle now, wrapped into the box.
Particle particle_now(const State& state, std::size_t id);

bool conserves_energy(const State& state);

}  // namespace carom
