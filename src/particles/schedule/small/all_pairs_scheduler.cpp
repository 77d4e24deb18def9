#include "particles/schedule/small/all_pairs_scheduler.hpp"

#include <algorithm>
#include <limits>

namespace carom {
namespace {

constexpr Index order_base = BallTable::capacity;

/// A whole number that sorts as rank_of() does, and whose last digit in base `order_base` is `id`. A ball has one
/// prediction, so its events with walls and obstacles need no order among themselves.
double order_of(Index id, Partner partner) {
  if (is_bookkeeping(partner)) return id;
  const Index later = std::min(std::max(id, partner), order_base);
  return (std::min(id, partner) * 2 * order_base + later) * order_base + id;
}

}  // namespace

void AllPairsScheduler::begin() {
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  const auto count = static_cast<Index>(state_.size());
  balls_.size = (count + most_flight_lanes - 1) / most_flight_lanes * most_flight_lanes;
  balls_.images = ImageWatch(state_);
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
    balls_.next_time[padding] = balls_.next_order[padding] = never;
  }
  for (Index id = 0; id < count; ++id) predict_one(id, state_.now);
}

void AllPairsScheduler::copy_flight(Index id) {
  const Flight& flight = state_.flight(id);
  for (int axis = 0; axis < 3; ++axis) {
    balls_.position[axis][id] = flight.position[axis];
    balls_.velocity[axis][id] = flight.velocity[axis];
  }
  balls_.time[id] = flight.time;
}

void AllPairsScheduler::predict(std::span<const Index> ids, double now) {
  for (const Index id : ids) copy_flight(id);
  for (const Index id : ids) predict_one(id, now);
}

void AllPairsScheduler::predict_one(Index id, double now) {
  const EpochParameters& epoch = state_.epoch;
  Prediction next = kernels_.first_contact(balls_, id, now, epoch);
  // The search for obstacles follows the flight until its next event, so that must not be too far off.
  if (next.time > epoch.horizon) next = {epoch.horizon, look_again};
  next = with_solo_events(id, now, next);
  balls_.next_time[id] = next.time;
  balls_.next_order[id] = order_of(id, next.partner);
  partners_[id] = next.partner;
}

StrictScheduler::First AllPairsScheduler::first() const {
  const Index id = static_cast<Index>(kernels_.first_order(balls_)) % order_base;
  return {id, {balls_.next_time[id], partners_[id]}};
}

}  // namespace carom
