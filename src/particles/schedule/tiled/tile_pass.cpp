#include "particles/schedule/tiled/tile_pass.hpp"

#include <memory>

#include "collide/pair.hpp"
#include "collide/sleeper.hpp"
#include "particles/state/solo_events.hpp"

namespace carom {

TilePass::TilePass(Neighbourhood& neighbourhood, FlightLog& log, Window& window, ThreadScratch& scratch, int worker,
                   const std::optional<Zone>& zone)
    : neighbourhood_(neighbourhood),
      flights_(neighbourhood.flights),
      slots_(neighbourhood.slots),
      shells_(neighbourhood.shells()),
      epoch_(neighbourhood.epoch()),
      log_(log),
      window_(window),
      scratch_(scratch),
      worker_(worker),
      alone_(!zone),
      collides_singly_(epoch_.bands || epoch_.touching_images.size() > 1),
      zone_(zone.value_or(Zone())) {}

void TilePass::run(std::span<const Index> residents, const Tile* next) {
  Lookahead& lookahead = scratch_.predictor.lookahead();
  const bool was_foreseen = std::to_address(lookahead.residents.end()) == std::to_address(residents.end());
  const std::span<const Index> unfetched = was_foreseen ? lookahead.residents : residents;
  lookahead = {{}, {}, slots_.data(), flights_.data(), shells_.built, neighbourhood_.sketches.data()};
  if (next != nullptr) {
    neighbourhood_.grid().list_runs(next->low, next->high, scratch_.vicinity);
    lookahead.residents = next->residents;
    lookahead.vicinity = scratch_.vicinity;
  }

  BucketQueue& queue = scratch_.queue;
  queue.fill(window_.start, window_.end, residents, slots_);
  if (!alone_ && 8 * queue.first_size() > residents.size()) bring_into_cache(unfetched);

  const std::size_t deferred_before = scratch_.deferred.size();
  for (auto batch = queue.pop_batch(); !batch.empty(); batch = queue.pop_batch()) {
    if (window_.abandoned.load(std::memory_order_relaxed)) return;
    for (const BucketQueue::Entry& entry : prepare(batch)) {
      lookahead.fetch_resident();
      if (scratch_.predictor.is_full()) settle();
      if (slots_[entry.slot].time != entry.time) continue;
      for (Index slot = entry.slot; slot != nobody;) slot = attempt(slot);
    }
    settle();
  }
  scratch_.collider.flush(epoch_, scratch_.tally);
  for (const Index slot : std::span(scratch_.deferred).subspan(deferred_before)) {
    if (zone_.contains(shells_[slot])) slots_[slot].blocked = false;
  }
}

void TilePass::bring_into_cache(std::span<const Index> residents) const {
  // These are real loads, which gain twice as much here as prefetch instructions do. The neighbour lists are left out,
  // because reading them as well is slower.
  double sum = 0;
  for (const Index slot : residents)
    sum += flights_[slot].time + shells_.built[slot].radius + neighbourhood_.sketches[slot].time;
  [[maybe_unused]] const volatile double kept = sum;
}

std::span<const BucketQueue::Entry> TilePass::prepare(std::span<BucketQueue::Entry> batch) const {
  std::size_t kept = 0;
  for (const BucketQueue::Entry entry : batch) {
    batch[kept] = entry;
    kept += slots_[entry.slot].time == entry.time ? 1 : 0;
  }
  const SideState& side = neighbourhood_.side;
  for (const BucketQueue::Entry& entry : batch.first(kept)) {
    const Slot& own = slots_[entry.slot];
    const Index other = is_particle(own.partner) ? own.partner : entry.slot;
    __builtin_prefetch(&flights_[entry.slot]);
    __builtin_prefetch(&slots_[other]);
    __builtin_prefetch(&flights_[other]);
    __builtin_prefetch(&shells_.built[entry.slot]);
    __builtin_prefetch(&shells_.built[other]);
    if (side.width == 0) continue;
    __builtin_prefetch(side.at(entry.slot).data());
    __builtin_prefetch(side.at(other).data());
  }
  for (const BucketQueue::Entry& entry : batch.first(epoch_.bands ? kept : 0)) {
    const Partner other = slots_[entry.slot].partner;
    neighbourhood_.prefetch_band(entry.slot, is_particle(other) ? other : entry.slot);
  }
  return batch.first(kept);
}

inline bool TilePass::may_change(Index slot) const {
  return alone_ || (zone_.contains(shells_[slot]) && !slots_[slot].blocked);
}

void TilePass::defer(Index slot) {
  // Trying again in this pass could undo and redo the same events for ever.
  if (zone_.contains(shells_[slot])) slots_[slot].blocked = true;
  scratch_.deferred.push_back(slot);
}

inline void TilePass::replan(Index slot, double from, Index level_with) {
  slots_[slot].time = Slot::unsettled;
  __builtin_prefetch(&neighbourhood_.sketches[slot]);
  scratch_.predictor.ask(slot, from, level_with);
}

inline void TilePass::give_up_hit(Index slot, double time) {
  // More often than not, another particle finds an event for this one before it would have to look again.
  Slot& own = slots_[slot];
  // A partner whose collision still waits in the batch may turn only after the hit.
  if (own.quiet == 0 || slots_[own.partner].time == Slot::unsettled) {
    replan(slot, time);
    return;
  }
  own.time = time + own.quiet_delay() * neighbourhood_.sketch_scale().time_unit;
  own.partner = look_again;
  scratch_.queue.push({own.time, slot});
}

void TilePass::settle() {
  scratch_.collider.run(neighbourhood_.kernels().collide, neighbourhood_.all_species(), epoch_, scratch_.tally);
  scratch_.predictor.depart();
  scratch_.queue.push(scratch_.predictor.answer(), slots_);
}

inline bool TilePass::reserve_log() {
  if (log_.reserve(scratch_.log_cursor)) return true;
  window_.abandoned.store(true, std::memory_order_relaxed);
  return false;
}

[[gnu::always_inline]] inline Index TilePass::attempt(Index slot) {
  const double time = slots_[slot].time;
  const Partner partner = slots_[slot].partner;
  if (!may_change(slot)) {
    defer(slot);
  } else if (is_particle(partner)) {
    return attempt_collision(slot, partner, time);
  } else if (partner == reach_edge) {
    attempt_widening(slot, time);
  } else if (partner == look_again) {
    replan(slot, time);
  } else {
    attempt_solo(slot, partner, time);
  }
  return nobody;
}

void TilePass::attempt_widening(Index slot, double time) {
  const Slot& own = slots_[slot];
  if (neighbourhood_.is_at_edge(slot, time)) {
    if (own.widenings == Neighbourhood::most_widenings) {
      window_.abandoned.store(true, std::memory_order_relaxed);
      return;
    }
    if (alone_ && own.widenings == neighbourhood_.widening_allowance()) neighbourhood_.raise_widening_allowance();
    if (neighbourhood_.is_beyond_lists()) {
      window_.abandoned.store(true, std::memory_order_relaxed);
      return;
    }
    if (!neighbourhood_.widen(slot, zone_, worker_)) {
      defer(slot);
      return;
    }
    ++scratch_.widenings;
  }
  replan(slot, time);
}

void TilePass::attempt_solo(Index slot, Partner code, double time) {
  if (!reserve_log()) return;
  log_.close(slot, code, scratch_.log_cursor);
  apply_solo(slot, ball_in(slot), code, time, 1);
  replan(slot, time);
}

[[gnu::always_inline]] inline Index TilePass::attempt_collision(Index slot, Index other, double time) {
  const Slot& own = slots_[slot];
  const Slot& partner = slots_[other];
  const bool partner_has_turned = partner.past != own.partner_past;
  if (partner_has_turned && (flights_[other].time < time || !hits_closed_flight(slot, other, time))) {
    give_up_hit(slot, time);
    return nobody;
  }
  if (!may_change(other) || (partner_has_turned && !undo_from(other, time))) {
    defer(slot);
    return nobody;
  }
  const bool is_mutual = partner.partner == slot && partner.time == time;
  if (!is_mutual && !partner_has_turned &&
      neighbourhood_.precedes(other, {partner.time, partner.partner}, {time, slot})) {
    scratch_.queue.push_current({time, slot});
    return partner.time == Slot::unsettled ? nobody : other;
  }

  if (!reserve_log()) return nobody;
  log_.close(slot, other, scratch_.log_cursor);
  // NOLINTNEXTLINE(readability-suspicious-call-argument): each ball is the other's partner.
  log_.close(other, slot, scratch_.log_cursor);
  if (collides_singly_ || has_sleeper(flights_[slot], flights_[other], epoch_)) [[unlikely]] {
    if (epoch_.bands) {
      meet_in_band(slot, other, time);
    } else {
      apply_collision(slot, ball_in(slot), other, ball_in(other), time, 1);
    }
  } else {
    scratch_.collider.add(flights_[slot], neighbourhood_.mass(slot), flights_[other], neighbourhood_.mass(other),
                          neighbourhood_.contact_factor(slot, other), time);
    if (time >= window_.last_tick) ++scratch_.events_in_last_tick;
  }
  replan(slot, time, other);
  replan(other, time, slot);  // NOLINT(readability-suspicious-call-argument): the same for the partner.
  return nobody;
}

bool TilePass::hits_closed_flight(Index slot, Index other, double time) const {
  double end = flights_[other].time;
  const ClosedFlight* closed = &log_[slots_[other].past];
  while (closed->time >= time) {
    end = closed->time;
    closed = &log_[closed->past];
  }
  return closed->past == slots_[slot].partner_past &&
         neighbourhood_.precedes(other, {time, slot}, {end, closed->partner});
}

bool TilePass::undo_from(Index slot, double time) {
  // The stack holds particles whose last event is to be undone once its partner's later ones have been.
  std::vector<Index>& stack = scratch_.undo_stack;
  stack.clear();
  settle();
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

void TilePass::undo_last_event(Index slot, Partner partner) {
  const double time = flights_[slot].time;
  const std::uint32_t entry = slots_[slot].past;
  const auto reopen = [&](Index reopened) {
    log_.reopen(reopened);
    // The particle's neighbours need its sketch at once. Its own prediction waits, since it may have more to undo.
    scratch_.predictor.depart_all(reopened, reopened + 1, time);
    slots_[reopened].time = time;
    slots_[reopened].partner = look_again;
    scratch_.queue.push({time, reopened});
    return flights_[reopened];
  };
  // The event is played once more, on copies, to subtract exactly what it added to the tally.
  Flight flight = reopen(slot);
  const auto copy_of = [&](Index original, Flight& copied_flight, std::vector<double>& copied_side) {
    const std::span<const double> side = neighbourhood_.side.at(original);
    copied_side.assign(side.begin(), side.end());
    return CollidingBall{copied_flight, neighbourhood_.mass(original), copied_side.data(),
                         neighbourhood_.species(original)};
  };
  if (is_particle(partner)) {
    Flight other = reopen(partner);
    const CollidingBall ball = copy_of(slot, flight, scratch_.replayed_side[0]);
    const CollidingBall other_ball = copy_of(partner, other, scratch_.replayed_side[1]);
    if (!epoch_.bands) {
      apply_collision(slot, ball, partner, other_ball, time, -1);
    } else if (const BandId band = log_.note_on(entry).band_before;
               apply_band_event(ball, other_ball, band, time, -1).band != band) {
      neighbourhood_.set_band(slot, partner, band);
    }
  } else {
    apply_solo(slot, copy_of(slot, flight, scratch_.replayed_side[0]), partner, time, -1);
  }
  ++scratch_.undone;
}

CollidingBall TilePass::ball_in(Index slot) const {
  return {flights_[slot], neighbourhood_.mass(slot), neighbourhood_.side.at(slot).data(), neighbourhood_.species(slot)};
}

void TilePass::apply_collision(Index slot, const CollidingBall& ball, Index other, const CollidingBall& other_ball,
                               double time, int sign) {
  const double factor = neighbourhood_.contact_factor(slot, other);
  const bool has_lower_id = neighbourhood_.id(slot) < neighbourhood_.id(other);
  const Vec3 shift = shift_of_hit(ball.flight, other_ball.flight, factor, time, has_lower_id, epoch_).value();
  scratch_.tally.collide(ball, other_ball, factor, time, shift, epoch_, sign);
  if (time >= window_.last_tick) scratch_.events_in_last_tick += sign;
}

inline BandEvent TilePass::apply_band_event(const CollidingBall& ball, const CollidingBall& other_ball, BandId band,
                                            double time, int sign) {
  if (time >= window_.last_tick) scratch_.events_in_last_tick += sign;
  return scratch_.tally.meet(ball, other_ball, band, time, epoch_, sign,
                             scratch_.collider.terms_with_room(epoch_, scratch_.tally));
}

void TilePass::meet_in_band(Index slot, Index other, double time) {
  const BandId band = neighbourhood_.band_lists.band_of(slot, other);
  const BandEvent event = apply_band_event(ball_in(slot), ball_in(other), band, time, 1);
  log_.note_on(slots_[slot].past) = log_.note_on(slots_[other].past) = {band, event.kind};
  if (event.band != band) neighbourhood_.set_band(slot, other, event.band);
}

void TilePass::apply_solo(Index slot, const CollidingBall& ball, Partner code, double time, int sign) {
  apply_solo_event(ball, neighbourhood_.id(slot), {time, code}, epoch_, scratch_.tally, sign);
  if (time >= window_.last_tick) scratch_.events_in_last_tick += sign;
}

}  // namespace carom
