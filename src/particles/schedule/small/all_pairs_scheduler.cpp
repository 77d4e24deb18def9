#include "particles/schedule/small/all_pairs_scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "particles/state/geometry.hpp"

namespace carom {
namespace {

constexpr Index order_base = BallTable::capacity;

/// A whole number that sorts as rank_of() does, and whose last digit in base `order_base` is `id`. A ball has one
/// prediction, so its events with walls and obstacles need no order among themselves.
double order_of(Index id, Partner partner) {
  const Index later = std::min(std::max(id, partner), order_base);
  const Index rank = std::min(id, partner) * 2 * order_base + later;
  return rank * (is_bookkeeping(partner) ? 0 : order_base) + id;
}

}  // namespace

void AllPairsScheduler::begin() {
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  const auto count = static_cast<Index>(state_.size());
  balls_.size = (count + most_flight_lanes - 1) / most_flight_lanes * most_flight_lanes;
  balls_.images = ImageWatch(state_);
  balls_.top_rate = 0;
  const double travel = state_.scales.top_speed > 0 ? state_.scales.top_speed * state_.epoch.horizon : 0;
  balls_.blur = 0x1p-40 * (farthest_coordinate(state_.epoch) + travel);
  look_ahead_ = 4 * state_.scales.free_time;
  balls_.contact.assign(balls_.size * count, not_a_number);
  for (Index id = 0; id < count; ++id) {
    copy_flight(id);
    for (Index other = 0; other < id; ++other) {
      balls_.contact[id * balls_.size + other] = balls_.contact[other * balls_.size + id] =
          (state_.flight(id).radius + state_.flight(other).radius) * state_.contact_factor(id, other);
    }
  }
  for (std::size_t padding = count; padding < balls_.size; ++padding) {
    balls_.position[0][padding] = not_a_number;
    balls_.next_partner[padding] = -1;
    balls_.next_time[padding] = balls_.next_order[padding] = never;
  }
  for (Index id = 0; id < count; ++id) predict({&id, 1}, state_.now);
}

void AllPairsScheduler::copy_flight(Index id) {
  const Flight& flight = state_.flight(id);
  for (int axis = 0; axis < 3; ++axis) {
    balls_.position[axis][id] = flight.position[axis];
    balls_.velocity[axis][id] = flight.velocity[axis];
    balls_.top_rate = std::max(balls_.top_rate, std::abs(flight.velocity[axis]) * balls_.images.inverse_room[axis]);
  }
  balls_.time[id] = flight.time;
}

void AllPairsScheduler::predict(std::span<const Index> ids, double now) {
  if (state_.flight(ids.front()).time != balls_.time[ids.front()]) kernels_.spoil(balls_, ids.front(), ids.back());
  std::array<ContactSearch, 2> searches;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    copy_flight(ids[k]);
    searches[k].id = ids[k];
  }
  // The look ahead settles where one prediction in twenty follows a fruitless search.
  const bool was_fruitless = ids.size() == 1 && balls_.next_time[ids[0]] == looked_until_[ids[0]];
  look_ahead_ = std::max(std::min(look_ahead_ * (was_fruitless ? 1.1 : 0.995), state_.epoch.horizon),
                         1e-6 * state_.scales.free_time);
  const double until = balls_.size > 2 * most_flight_lanes ? std::max(now + look_ahead_, next_instant(now)) : never;
  const auto find = state_.epoch.has_sleepers ? kernels_.find_contacts_among_sleepers : kernels_.find_contacts;
  find(balls_, std::span(searches).first(ids.size()), now, until, state_.epoch);

  for (const auto& [id, first, quiet_until] : std::span(searches).first(ids.size())) {
    looked_until_[id] = until;
    // The search for obstacles follows the flight until its next event, so that must not be too far off.
    const double quiet_end = std::min(state_.epoch.obstacles ? first.time : quiet_until, state_.epoch.horizon);
    const Prediction fallback = with_solo_events(id, now, {quiet_end, look_again});
    fallback_partners_[id] = fallback.partner;
    balls_.fallback_time[id] = fallback.time;
    balls_.fallback_order[id] = order_of(id, fallback.partner);
    const Prediction next = fallback.time < first.time ? fallback : first;
    balls_.next_time[id] = next.time;
    balls_.next_order[id] = order_of(id, next.partner);
    balls_.next_partner[id] = is_particle(next.partner) ? next.partner : -1.0;
  }
}

StrictScheduler::First AllPairsScheduler::first() const {
  const Index id = static_cast<Index>(kernels_.first_order(balls_)) % order_base;
  const double partner = balls_.next_partner[id];
  return {id, {balls_.next_time[id], partner < 0 ? fallback_partners_[id] : static_cast<Index>(partner)}};
}

}  // namespace carom
