#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/drag_clock.hpp"
#include "collide/flight.hpp"
#include "collide/side_state.hpp"
#include "collide/sleeper.hpp"
#include "core/big_vector.hpp"
#include "core/defaults.hpp"
#include "core/workers.hpp"
#include "particles/state/captures.hpp"
#include "particles/state/event.hpp"
#include "particles/state/growth_progress.hpp"
#include "particles/state/guard_state.hpp"
#include "particles/state/piston_state.hpp"
#include "particles/state/room_integral.hpp"
#include "particles/state/scales.hpp"
#include "particles/state/sleep_state.hpp"
#include "particles/state/stall_watch.hpp"
#include "particles/state/swap_state.hpp"
#include "particles/state/tally.hpp"
#include "particles/state/turnover_state.hpp"

namespace carom {

/// All that defines the motion from here on. Schedulers hold nothing that they cannot work out again from this.
///
/// A double resolves only 10^-7 at t = 10^9, so time is cut into epochs, and events are timed from their epoch's start.
/// Whatever touches all particles happens between two epochs, whose lengths depend on the motion alone.
struct State {
  Defaults defaults = Defaults::current;
  /// Its tilt is that at `now`, less whole periods along x.
  Box box;
  Conditions conditions;
  EpochParameters epoch;
  Scales scales;
  /// Whether an obstacle can change the momentum along a periodic axis.
  bool has_scatterers = false;
  /// Whether the present epoch keeps the total energy, and along which axes it keeps the momentum.
  bool conserves_energy = false;
  std::array<bool, 3> conserved_axes{};
  /// The r.m.s. speed at the start, or when anything first moved. It sizes the hop of an elastic ball at rest.
  double start_speed = 0;

  /// The flights lie in whatever order suits the scheduler. Any result that depends on an order must go by id.
  BigVector<Flight> flights;
  /// The pair rule's numbers for each particle, in the order of `flights`.
  SideState side;
  /// Where each particle's flight is in `flights`. This array and the next three go by id.
  BigVector<Index> places;
  BigVector<double> masses;
  BigVector<std::int32_t> species;
  /// How often each particle had crossed the periodic sides by the epoch's start.
  BigVector<std::array<std::int32_t, 3>> images;
  /// Within the engine, an id is an index, and the ids close up when particles leave. A particle's label is the id that
  /// users see, which it keeps. The labels rise with the ids. There are none as long as the two have always been equal.
  BigVector<std::int32_t> labels;

  std::vector<Bond> bonds;
  /// It is empty unless the epoch has bands.
  Captures captures;

  /// Each particle's carried_by_flow() at the epoch's start, and its unwrapped height then.
  struct FlowPath {
    double carried = 0;
    double height = 0;
  };
  /// These go by id too. There are none in a system that has never been sheared.
  BigVector<FlowPath> flow_paths;

  double epoch_start = 0;
  /// The real time at which the epoch's clock reaches `epoch.horizon`, or exactly the time of what is due then.
  double epoch_end = never;
  /// The time on the epoch's clock. Every event before this has happened, and none at or after it.
  double now = 0;
  /// The time since the run's start, exactly as it was asked for. time_at(now) may differ from it by rounding.
  double time = 0;

  /// When the rescaling thermostat was set, and how often it has acted since.
  double thermostat_start = 0;
  std::int64_t rescalings = 0;
  std::optional<GrowthProgress> growth;
  /// The compressibility Z at the end of the latest growth, if there were enough collisions to measure it.
  std::optional<double> final_compressibility;
  GuardState guard;
  SleepState sleep;
  PistonState pistons;
  TurnoverState turnover;
  SwapState swaps;
  /// Where the walls were when the epoch's `open_share` was worked out. It is empty if that is out of date.
  std::optional<Bounds> open_bounds;
  /// Until when the present conditions are meant to last. It tells whether a wall is going to crush the balls, and
  /// does not affect the motion.
  double planned_end = 0;

  Tally tally;
  /// It covers the epochs that have ended.
  RoomIntegral room;
  StallWatch stall_watch;

  /// If this is set, the schedulers add each event that can no longer be undone to `records`, in any order.
  bool logs_events = false;
  std::vector<EventRecord> records;

  /// The time since the run's start at which the epoch's clock shows `clock`.
  [[nodiscard]] double time_at(double clock) const { return epoch_start + real_time(clock, epoch.drag); }

  /// The particles that have been absorbed in this epoch count in the first of these, and not in the second.
  [[nodiscard]] std::size_t size() const { return flights.size(); }
  [[nodiscard]] std::size_t present() const { return flights.size() - turnover.gone.size(); }
  [[nodiscard]] Flight& flight(std::size_t id) { return flights[places[id]]; }
  [[nodiscard]] const Flight& flight(std::size_t id) const { return flights[places[id]]; }

  [[nodiscard]] std::span<const double> side_of(std::size_t id) const { return side.at(places[id]); }
  [[nodiscard]] CollidingBall ball(Index id) {
    return {flight(id), masses[id], side.at(places[id]).data(), species[id]};
  }
  [[nodiscard]] double contact_factor(Index id, Index other) const {
    return epoch.contacts.is_additive() ? 1 : epoch.contacts.factor(species[id], species[other]);
  }

  /// These two are for an epoch that has bands.
  [[nodiscard]] BandId band_of(Index id, Index other) const {
    return captures.find(id, other).value_or(epoch.bands->outside(species[id], species[other]));
  }
  void set_band(Index id, Index other, BandId band) {
    if ((*epoch.bands)[band].captures()) {
      captures.put(id, other, band);
    } else {
      captures.erase(id, other);
    }
  }
};

/// Calls `body(id)` in order. Flights lie scattered, so it fetches them ahead.
template <class Body>
void for_ids(const State& state, std::size_t begin, std::size_t end, const Body& body) {
  constexpr std::size_t prefetch_distance = 16;
  for (std::size_t id = begin; id < end; ++id) {
    __builtin_prefetch(&state.flight(std::min(id + prefetch_distance, end - 1)));
    body(id);
  }
}

/// The id of the particle whose flight has each place.
inline std::vector<Index> ids_by_place(const State& state) {
  std::vector<Index> ids(state.size());
  for (Index id = 0; id < state.size(); ++id) ids[state.places[id]] = id;
  return ids;
}

/// The id of the particle that has this place among those that are present.
inline std::size_t id_in_row(const State& state, std::size_t row) {
  const std::vector<Index>& gone = state.turnover.gone;
  // An absorbed particle comes before it if no more than `row` present ones come before that.
  const auto comes_before = [&](const Index& id) { return id - static_cast<std::size_t>(&id - gone.data()) <= row; };
  return row + static_cast<std::size_t>(std::ranges::partition_point(gone, comes_before) - gone.begin());
}

/// Calls `fold(term(id))` in the order of the ids, for a sum whose bits depend on it. The terms are made in parallel.
template <class Term, class Fold>
void fold_by_id(const State& state, Workers& workers, const Term& term, const Fold& fold) {
  const std::size_t stride =
      std::min(state.size(), 8 * Workers::block_size * static_cast<std::size_t>(workers.count()));
  BigVector<decltype(term(0))> terms(stride);
  for (std::size_t first = 0; first < state.size(); first += stride) {
    terms.resize(std::min(stride, state.size() - first));
    workers.for_blocks(terms.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
      for_ids(state, first + begin, first + end, [&](std::size_t id) { terms[id - first] = term(id); });
    });
    for (const auto& each : terms) fold(each);
  }
}

/// Events that a scheduler has carried out, but not yet added to the tally.
struct PendingEvents {
  std::int64_t impacts = 0;
  std::int64_t guarded_collisions = 0;
  std::int64_t absorbed = 0;
};

/// Whether the epoch has had all the collisions that it may, once so many more are counted. The collapse guard sets a
/// limit, and so do sinks and walls that travel. The last is for a growth in which a few balls jam, unforeseen, while
/// the pressure of all is still low: their speeds would grow without bound before the epoch's planned end.
inline bool is_epoch_exhausted(const State& state, const PendingEvents& more = {}) {
  const std::int64_t all = state.tally.impacts() + more.impacts;
  if (state.guard.is_exhausted_by(state.tally.guarded_collisions + more.guarded_collisions) ||
      all >= state.pistons.limit || state.tally.absorbed + more.absorbed >= state.turnover.limit)
    return true;
  if (!state.growth || state.defaults == Defaults::of_format_1) return false;
  return all - state.growth->totals.collisions >= 16 * GrowthProgress::most_planned_collisions(state.size());
}

/// Makes the epoch end just after `time`, which is that of the event that has exhausted it.
void cut_epoch_short(State& state, double time);

/// Takes the tally's list of absorptions, less those that have been undone. It notes the particles as gone, and gives
/// each its record. Their pairs lose their energy. Call it after each step of a scheduler.
void collect_absorptions(State& state);

/// Makes pairs collide by `rule` from the next epoch on, with a side state of zeros. Call it between two epochs.
void set_pair_rule(State& state, const PairRule& rule);

/// Gives the particles these spins, by id, and a rule that keeps them. Call it between two epochs.
void set_spins(State& state, std::span<const Vec3> spins);

/// Leaves nothing captured but the bonds, in an epoch that has bands.
void reset_captures(State& state);

/// Works out what the epoch takes from the conditions, as far as checkpoints do not store it.
void derive_from_conditions(State& state);

inline Vec3 spin_now(const State& state, std::size_t id) {
  return spin_in(state.side_of(id), state.epoch) * state.epoch.pace(state.now);
}

inline std::int32_t label_of(const State& state, std::size_t id) {
  return state.labels.empty() ? static_cast<std::int32_t>(id) : state.labels[id];
}

/// How far along x the shear flow has carried a particle since the start: the integral of the flow's velocity at its
/// unwrapped height, by the trapezoid rule over each epoch. The unwrapped position less this is the displacement about
/// the flow.
double carried_by_flow(const State& state, std::size_t id);

/// The particle's unwrapped position along y now.
inline double unwrapped_height(const State& state, std::size_t id) {
  return position_at(state.flight(id), state.now, state.epoch)[1] + state.images[id][1] * state.epoch.period[1];
}

/// The epoch's geometry, with the tilt that the box has now.
inline BoxGeometry geometry_now(const State& state) {
  BoxGeometry geometry = static_cast<const BoxGeometry&>(state.epoch);
  geometry.tilt = state.box.tilt;
  return geometry;
}

inline bool is_asleep(const State& state, std::size_t id) { return is_asleep(state.flight(id), state.epoch); }

/// Whether any ball may have been asleep after this `time`.
inline bool has_slept_since(const State& state, double time) {
  return (state.epoch.has_sleepers && state.time > state.epoch_start) || state.sleep.slept_until > time;
}

/// A particle now, wrapped into the box.
Particle particle_now(const State& state, std::size_t id);

inline Bounds bounds_now(const State& state) { return bounds_at(state.now, state.epoch); }

/// Works out `conserves_energy`, `conserved_axes` and the epoch's `energy_varies`, once the epoch has its conditions.
void note_what_is_conserved(State& state);

}  // namespace carom
