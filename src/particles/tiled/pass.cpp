#include "particles/tiled/pass.hpp"

#include "collide/pair.hpp"
#include "particles/solo_events.hpp"
#include "particles/tiled/shell_exit.hpp"

namespace carom {

Pass::Pass(Neighbourhood& neighbourhood, FlightLog& log, const Predictor& predictor, Window& window, Worksheet& sheet,
           int worker, const std::optional<Zone>& zone)
    : neighbourhood_(neighbourhood),
      flights_(neighbourhood.flights),
      slots_(neighbourhood.slots),
      space_(neighbourhood.space()),
      log_(log),
      predictor_(predictor),
      window_(window),
      sheet_(sheet),
      worker_(worker),
      alone_(!zone),
      zone_(zone.value_or(Zone())) {}

void Pass::run(std::span<const Index> members) {
  constexpr std::size_t members_per_bucket = 16;
  constexpr std::size_t prefetch_distance = 16;
  BucketQueue& queue = sheet_.queue;
  queue.reset(window_.start, window_.end, members.size() / members_per_bucket + 1);
  // Streaming the tile into the cache now is much cheaper than a miss for each event later.
  for (std::size_t k = 0; k < members.size(); ++k) {
    if (k + prefetch_distance < members.size()) __builtin_prefetch(&slots_[members[k + prefetch_distance]]);
    const Index slot = members[k];
    __builtin_prefetch(&flights_[slot], 0, 2);
    __builtin_prefetch(slots_[slot].neighbours, 0, 2);
    __builtin_prefetch(slots_[slot].neighbours + slots_[slot].neighbour_count, 0, 2);
    queue.push(slot, slots_[slot].time);
  }

  const std::size_t deferred_before = sheet_.deferred.size();
  while (const auto entry = queue.pop()) {
    if (window_.abandoned.load(std::memory_order_relaxed)) return;
    prefetch_upcoming();
    if (slots_[entry->particle].time != entry->time) continue;
    for (Index slot = entry->particle; slot != nobody;) slot = attempt(slot);
  }
  for (const Index slot : std::span(sheet_.deferred).subspan(deferred_before)) {
    if (zone_.contains(slots_[slot].shell)) slots_[slot].blocked = false;
  }
}

void Pass::prefetch_upcoming() const {
  if (const auto slot = sheet_.queue.upcoming(1)) {
    __builtin_prefetch(&slots_[*slot]);
    __builtin_prefetch(&flights_[*slot]);
  }
  if (const auto slot = sheet_.queue.upcoming(0)) {
    const Slot& next = slots_[*slot];
    __builtin_prefetch(next.neighbours);
    const Index other = is_particle(next.partner) ? next.partner : *slot;
    __builtin_prefetch(&slots_[other]);
    __builtin_prefetch(&flights_[other]);
  }
}

bool Pass::may_change(Index slot) const { return zone_.contains(slots_[slot].shell) && !slots_[slot].blocked; }

void Pass::defer(Index slot) {
  // Trying again in this pass could undo and redo the same events for ever.
  if (zone_.contains(slots_[slot].shell)) slots_[slot].blocked = true;
  sheet_.deferred.push_back(slot);
}

void Pass::plan(Index slot, const Prediction& prediction) {
  slots_[slot].time = prediction.time;
  slots_[slot].partner = prediction.partner;
  sheet_.queue.push(slot, prediction.time);
}

bool Pass::reserve_log() {
  if (log_.reserve(sheet_.log_cursor)) return true;
  window_.abandoned.store(true, std::memory_order_relaxed);
  return false;
}

Index Pass::attempt(Index slot) {
  const double time = slots_[slot].time;
  const Partner partner = slots_[slot].partner;
  if (!may_change(slot)) {
    defer(slot);
  } else if (is_particle(partner)) {
    return attempt_collision(slot, partner, time);
  } else if (partner == reach_edge) {
    attempt_growth(slot, time);
  } else if (partner == look_again) {
    replan(slot, time);
  } else {
    attempt_solo(slot, partner, time);
  }
  return nobody;
}

void Pass::attempt_growth(Index slot, double time) {
  // Each growth adds half the first margin, so this is a margin eight times the first.
  constexpr int most_growths = 14;

  const Slot& own = slots_[slot];
  if (PlaceInShell(flights_[slot], own.shell, neighbourhood_.slack(), time, space_).is_at_edge()) {
    if (own.growths == most_growths) {
      window_.abandoned.store(true, std::memory_order_relaxed);
      return;
    }
    if (alone_ && own.growths == neighbourhood_.growth_allowance()) neighbourhood_.raise_growth_allowance();
    if (!neighbourhood_.grow(slot, zone_, worker_)) {
      defer(slot);
      return;
    }
    ++sheet_.growths;
  }
  replan(slot, time);
}

void Pass::attempt_solo(Index slot, Partner code, double time) {
  if (!reserve_log()) return;
  log_.close(flights_[slot], slots_[slot], code, sheet_.log_cursor);
  apply_solo(slot, flights_[slot], code, time, 1);
  replan(slot, time);
}

Index Pass::attempt_collision(Index slot, Index other, double time) {
  Slot& own = slots_[slot];
  Slot& partner = slots_[other];
  // These loads overlap with the collision's arithmetic, and would otherwise hold up the predictions after it.
  for (const Slot* each : {&own, &partner}) {
    for (const Index neighbour : std::span(each->neighbours, each->capacity)) __builtin_prefetch(&flights_[neighbour]);
  }
  const bool partner_is_ahead = flights_[other].time >= time;
  const std::optional<Vec3> shift =
      partner_is_ahead ? shift_of_past_hit(slot, other, time)
                       : shift_of_hit(flights_[slot], flights_[other], neighbourhood_.contact_factor(slot, other), time,
                                      own.id < partner.id, space_);
  if (!shift) {
    replan(slot, time);
    return nobody;
  }
  if (!may_change(other) || (partner_is_ahead && !undo_from(other, time))) {
    defer(slot);
    return nobody;
  }
  if (!partner_is_ahead && predictor_.precedes(other, {partner.time, partner.partner}, {time, slot})) {
    sheet_.queue.push(slot, time);
    return other;
  }

  if (!reserve_log()) return nobody;
  log_.close(flights_[slot], own, other, sheet_.log_cursor);
  log_.close(flights_[other], partner, slot, sheet_.log_cursor);
  apply_collision(slot, flights_[slot], other, flights_[other], time, *shift, 1);
  const auto [own_next, partner_next] = predictor_.predict_both(slot, other, time);
  plan(slot, own_next);
  plan(other, partner_next);
  return nobody;
}

std::optional<Vec3> Pass::shift_of_past_hit(Index slot, Index other, double time) const {
  double end = flights_[other].time;
  const ClosedFlight* closed = &log_[slots_[other].past];
  while (closed->time >= time) {
    end = closed->time;
    closed = &log_[closed->past];
  }
  if (!predictor_.precedes(other, {time, slot}, {end, closed->partner})) return std::nullopt;
  return shift_of_hit(flights_[slot], closed->with_radius(flights_[other].radius),
                      neighbourhood_.contact_factor(slot, other), time, slots_[slot].id < slots_[other].id, space_);
}

bool Pass::undo_from(Index slot, double time) {
  // The stack holds particles whose last event is to be undone once its partner's later ones have been.
  std::vector<Index>& stack = sheet_.undo_stack;
  stack.clear();
  while (flights_[slot].time >= time) {
    if (stack.empty()) stack.push_back(slot);
    const Index top = stack.back();
    const Partner partner = log_[slots_[top].past].partner;
    if (is_particle(partner)) {
      if (!may_change(partner)) return false;
      if (flights_[partner].time > flights_[top].time) {
        stack.push_back(partner);
        continue;
      }
    }
    undo_last_event(top, partner);
    stack.pop_back();
  }
  return true;
}

void Pass::undo_last_event(Index slot, Partner partner) {
  const double time = flights_[slot].time;
  const auto reopen = [&](Index reopened) {
    log_.reopen(flights_[reopened], slots_[reopened]);
    plan(reopened, {time, look_again});
    return flights_[reopened];
  };
  // The event is played once more, on copies, to subtract exactly what it added to the tally.
  Flight flight = reopen(slot);
  if (is_particle(partner)) {
    Flight other = reopen(partner);
    const auto shift = shift_of_hit(flight, other, neighbourhood_.contact_factor(slot, partner), time,
                                    slots_[slot].id < slots_[partner].id, space_);
    apply_collision(slot, flight, partner, other, time, shift.value(), -1);
  } else {
    apply_solo(slot, flight, partner, time, -1);
  }
  ++sheet_.undone;
}

void Pass::apply_collision(Index slot, Flight& flight, Index other, Flight& other_flight, double time,
                           const Vec3& shift, int sign) {
  const PairImpulse impulse = collide(flight, slots_[slot].mass, other_flight, slots_[other].mass,
                                      neighbourhood_.contact_factor(slot, other), time, shift, space_);
  sheet_.tally.add(impulse, space_.dimensions, sign);
  if (time >= window_.last_tick) sheet_.events_in_last_tick += sign;
}

void Pass::apply_solo(Index slot, Flight& flight, Partner code, double time, int sign) {
  apply_solo_event(flight, slots_[slot].mass, slots_[slot].id, {time, code}, space_, sheet_.tally, sign);
  if (time >= window_.last_tick) sheet_.events_in_last_tick += sign;
}

}  // namespace carom
