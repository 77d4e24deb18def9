#include "particles/schedule/lanes/lane_scheduler.hpp"

#include <algorithm>
#include <utility>

namespace carom {

void LaneScheduler::step(double until) {
  if (!std::exchange(has_asked_, true)) lane_ = pool_.enter(state_);
  if (!lane_) {
    alone().step(until);
  } else if (state_.epoch.dimensions == 2) {
    follow_trace<2>(until);
  } else {
    follow_trace<3>(until);
  }
}

void LaneScheduler::reset() {
  leave_lane();
  has_asked_ = is_waiting_ = false;
  if (alone_) alone_->reset();
}

void LaneScheduler::leave_lane() {
  if (lane_) pool_.leave(*std::exchange(lane_, std::nullopt));
}

AllPairsScheduler& LaneScheduler::alone() {
  if (!alone_) alone_ = std::make_unique<AllPairsScheduler>(state_);
  return *alone_;
}

template <std::size_t Dimensions>
void LaneScheduler::follow_trace(double until) {
  double reached = std::min(until, pool_.known_until(*lane_));
  std::size_t followed = 0;
  for (const LaneEvent& event : pool_.trace(*lane_)) {
    if (event.time >= reached) break;
    follow<Dimensions>(event);
    ++followed;
    if (!count_in_order(state_, event.time, reached)) alone().report_stall(event.time);
  }
  pool_.drop(*lane_, followed);
  state_.now = reached;
  is_waiting_ = reached < std::min(until, state_.epoch.horizon);
}

template <std::size_t Dimensions>
void LaneScheduler::follow(const LaneEvent& event) {
  const auto code = static_cast<Index>(event.code);
  const bool guarded = code % 2 == 1;
  const Index id = code / 2 / lane_partner::rank_base;
  const Index partner = code / 2 % lane_partner::rank_base;
  const auto begin_flight = [&](std::size_t which, Index ball, Partner cause) {
    Flight& flight = state_.flight(ball);
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      flight.position[axis] = event.motion[axis][which].position;
      flight.velocity[axis] = event.motion[axis][which].velocity;
    }
    flight.time = event.time;
    if (state_.logs_events) [[unlikely]]
      state_.records.push_back(EventRecord::into(flight, {}, ball, cause, state_.epoch));
  };

  Tally& tally = state_.tally;
  const EpochParameters& epoch = state_.epoch;
  if (partner >= lane_partner::first_wall) {
    const auto wall = static_cast<int>(partner - lane_partner::first_wall);
    if (epoch.fluxes != Fluxes::none) [[unlikely]]
      tally.fluxes.add_flight(state_.flight(id), state_.masses[id], event.time, epoch);
    begin_flight(0, id, wall_code(wall));
    tally.add(Rebound{event.terms[0], guarded}, tally.wall_impulse[wall], 1);
    if (epoch.energy_varies) tally.add_change(event.time, event.heat, event.terms[1], wall_code(wall), epoch);
    return;
  }
  std::optional<PairFluxes> carried;
  if (epoch.fluxes != Fluxes::none) [[unlikely]]
    carried.emplace(state_.ball(id), state_.ball(partner), event.time, epoch);
  begin_flight(0, id, partner);
  begin_flight(1, partner, id);
  if (carried) [[unlikely]] {
    const Vec3 separation = nearest_image(state_.flight(id).position - state_.flight(partner).position, epoch);
    carried->finish(state_.ball(id), state_.ball(partner), separation, epoch);
    tally.fluxes.add(*carried, epoch);
  }
  if (state_.side.width > 0) [[unlikely]] {
    std::copy_n(event.side[0].begin(), state_.side.width, state_.ball(id).side);
    std::copy_n(event.side[1].begin(), state_.side.width, state_.ball(partner).side);
  }
  ++tally.collisions;
  tally.guarded_collisions += guarded ? 1 : 0;
  for (std::size_t k = 0; k < tensor_size(Dimensions); ++k) tally.virial[k].add(event.terms[k]);
  if (epoch.pairs_change_energy()) tally.energy.add(event.time, event.heat, 0);
}

}  // namespace carom
