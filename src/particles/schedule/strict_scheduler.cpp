#include "particles/schedule/strict_scheduler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "carom/core/error.hpp"
#include "collide/pair.hpp"
#include "collide/step.hpp"
#include "particles/measure/sums.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

std::string cause_of_stall(const State& state) {
  if (state.growth && state.growth->rate > 0) {
    return fmt::format("Growth has jammed them, at a packing fraction of {:.6g}; end it earlier, or use a lower rate",
                       packing_fraction_of(state));
  }
  if (has_travelling_walls(state.conditions) && !state.epoch.may_collapse()) {
    return fmt::format(
        "A wall is crushing them. It has got to a box of {:.6g} and a packing fraction of {:.4f}; stop it earlier",
        fmt::join(std::span<const double>(bounds_now(state).size()).first(state.box.dimensions), " x "),
        packing_fraction_of(state));
  }
  if (state.epoch.shear_rate != 0 && !state.epoch.may_collapse()) {
    return "Shear has jammed them into a closed chain, as it does a lattice at rest; give the start a temperature, or "
           "use a lower packing fraction";
  }
  const std::string key = state.conditions.collisions.collapse_time ? "collapse_time" : "elastic_speed";
  if (state.epoch.may_collapse()) {
    return fmt::format("This is inelastic collapse; leave out collisions.{}, or set it above 0, to guard against it",
                       key);
  }
  return fmt::format(
      "They have no room to move, as in a closed ring or a row from wall to wall; use smaller radii or a larger box{}",
      state.epoch.is_inelastic() ? fmt::format(", or raise collisions.{} if this is inelastic collapse", key) : "");
}

/// This is kept out of line, where it does not slow the usual case.
[[gnu::noinline]] std::optional<Vec3> shift_among_sleepers(const Flight& a, const Flight& b, double contact_factor,
                                                           double time, bool a_has_lower_id,
                                                           const EpochParameters& epoch) {
  return shift_of_hit(a, b, contact_factor, time, a_has_lower_id, epoch);
}

[[gnu::noinline]] void log_change(State& state, Index changed, Partner by, PairEvent kind = PairEvent::core) {
  state.records.push_back(EventRecord::into(state.flight(changed), state.side_of(changed), changed, by, state.epoch));
  state.records.back().kind = kind;
}

}  // namespace

void StrictScheduler::step(double until) {
  if (!std::exchange(has_begun_, true)) begin();

  constexpr std::size_t work_per_step = 1U << 15U;
  double latest = state_.now;
  for (work_ = 0;; ++work_) {
    const First next = first();
    const double time = next.event.time;
    if (work_ >= work_per_step && time > latest) until = std::min(until, time);  // Pause between instants only.
    if (time >= until) break;
    latest = time;
    if (handle(next) && !count_in_order(state_, time, until)) report_stall(time);
  }
  state_.tally.take(terms_, state_.epoch);
  state_.now = until;
}

bool StrictScheduler::handle(const First& next) {
  const Index id = next.id;
  const auto [time, partner] = next.event;
  const EpochParameters& epoch = state_.epoch;
  const Flight& flight = state_.flight(id);
  const auto record = [&](Index changed, Partner by) {
    if (state_.logs_events) log_change(state_, changed, by);
  };

  if (is_particle(partner) && epoch.bands) [[unlikely]] {
    if (meet_in_band(id, partner, time)) return true;
  } else if (is_particle(partner)) {
    const double factor = state_.contact_factor(id, partner);
    const Flight& other = state_.flight(partner);
    if (const auto shift = epoch.has_sleepers ? shift_among_sleepers(flight, other, factor, time, id < partner, epoch)
                                              : shift_of_hit<false>(flight, other, factor, time, id < partner, epoch)) {
      state_.tally.collide(state_.ball(id), state_.ball(partner), factor, time, *shift, epoch, terms_);
      if (terms_.count == PairTerms::capacity) state_.tally.take(terms_, epoch);
      record(id, partner);
      record(partner, id);
      predict(std::array{id, partner}, time);
      return true;
    }
  }
  const bool is_solo = !is_particle(partner) && !is_bookkeeping(partner);
  if (is_solo) {
    apply_solo_event(state_.ball(id), id, next.event, epoch, state_.tally, 1);
    record(id, partner);
  }
  if (partner == reach_edge) cross_edge(id, time);
  predict({&id, 1}, time);
  return is_solo;
}

bool StrictScheduler::meet_in_band(Index id, Index partner, double time) {
  const EpochParameters& epoch = state_.epoch;
  const BandId band = state_.band_of(id, partner);
  if (MotionInBand(state_.flight(id), state_.flight(partner), band, epoch).end_time_near(time) != time) return false;
  const BandEvent event = state_.tally.meet(state_.ball(id), state_.ball(partner), band, time, epoch, 1, terms_);
  if (terms_.count == PairTerms::capacity) state_.tally.take(terms_, epoch);
  if (event.band != band) state_.set_band(id, partner, event.band);
  if (state_.logs_events) {
    log_change(state_, id, partner, event.kind);
    log_change(state_, partner, id, event.kind);
  }
  predict(std::array{id, partner}, time);
  return true;
}

void StrictScheduler::report_stall(double time) {
  // The next few thousand events show who takes part. Predictions hold only within the epoch, which may be about to
  // end.
  constexpr int watched_events = 4096;
  const StallWatch& watch = state_.stall_watch;
  state_.now = time;
  state_.epoch.horizon = std::max(state_.epoch.horizon, time + watch.tick());
  has_begun_ = true;
  begin();

  std::set<Index> involved;
  for (int seen = 0; seen < watched_events;) {
    const First next = first();
    if (next.event.time >= time + watch.tick()) break;
    state_.now = next.event.time;
    if (!handle(next)) continue;
    ++seen;
    involved.insert(next.id);
    if (is_particle(next.event.partner)) involved.insert(next.event.partner);
  }

  state_.tally.take(terms_, state_.epoch);

  constexpr std::size_t most_named = 20;
  std::vector<Index> named(involved.begin(), involved.end());
  named.resize(std::min(named.size(), most_named));
  const std::size_t unnamed = involved.size() - named.size();
  throw RunError(fmt::format(
      "the clock has stalled at t = {:.6g}, with over {} collisions in {:.3g} units of time. The particles involved, "
      "counted from 0, are {}{}. {}",
      state_.time_at(time), watch.limit(), watch.tick(), fmt::join(named, ", "),
      unnamed > 0 ? fmt::format(" and {} more", unnamed) : "", cause_of_stall(state_)));
}

}  // namespace carom
