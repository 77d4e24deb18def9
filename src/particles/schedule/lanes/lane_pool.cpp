#include "particles/schedule/lanes/lane_pool.hpp"

#include <algorithm>
#include <limits>

#include "collide/wall.hpp"
#include "particles/schedule/small/image_watch.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/solo_events.hpp"

namespace carom {
namespace {

bool suits_lanes(const State& state) {
  const EpochParameters& epoch = state.epoch;
  const auto is_plain = [](const WallState& wall) { return is_passive(wall) && wall.rest == 0; };
  // A ball that fits between two walls exactly could meet both at one instant, and the lanes try only one of them.
  const bool has_room =
      2.001 * state.scales.largest_radius < narrowest_gap({.dimensions = epoch.dimensions, .size = epoch.size}, {});
  return state.size() <= most_balls_in_lanes && state.side.width <= most_side_values_in_lanes && epoch.growth == 0 &&
         epoch.contacts.is_additive() && !epoch.materials && !has_solo_events_inside(epoch) && has_room &&
         std::ranges::all_of(epoch.walls, is_plain);
}

}  // namespace

LanePool::LanePool(std::size_t kernel) : traces_(member_lanes * trace_capacity), kernel_index_(kernel) {
  for (std::size_t lane = 0; lane < member_lanes; ++lane) leave(lane);
}

std::optional<std::size_t> LanePool::enter(const State& state) {
  const auto lane = static_cast<std::size_t>(std::ranges::find(states_, nullptr) - states_.begin());
  if (lane == member_lanes || !suits_lanes(state)) return std::nullopt;
  const EpochParameters& epoch = state.epoch;
  const ImageWatch images(state);
  if (images.offsets.size() > 1) return std::nullopt;
  if (epoch.dimensions != dimensions_ || epoch.pair_rule != rule_) {
    if (std::ranges::any_of(states_, std::identity())) return std::nullopt;
    dimensions_ = epoch.dimensions;
    rule_ = epoch.pair_rule;
    kernel_ = lane_kernels(dimensions_).at(kernel_index_);
    collide_ = rule_->kernels(dimensions_).at(kernel_index_).in_members;
  }

  states_[lane] = &state;
  table_.epochs.set(lane, epoch);
  for (std::size_t axis = 0; axis < 3; ++axis) table_.inverse_room[axis][lane] = images.inverse_room[axis];
  table_.horizon[lane] = epoch.horizon;
  table_.events.time[lane] = state.now;
  copy_balls(state, lane);
  return lane;
}

void LanePool::copy_balls(const State& state, std::size_t lane) {
  const Flight missing{.position = {std::numeric_limits<double>::quiet_NaN()}};
  for (std::size_t id = 0; id < most_balls_in_lanes; ++id) {
    const bool exists = id < state.size();
    const Flight& flight = exists ? state.flight(id) : missing;
    BallColumns& ball = table_.balls[id];
    for (int axis = 0; axis < dimensions_; ++axis) {
      ball.position[axis][lane] = flight.position[axis];
      ball.velocity[axis][lane] = flight.velocity[axis];
    }
    table_.next_time[id][lane] = exists ? state.now : never;
    table_.next_partner[id][lane] = exists ? lane_partner::spoiled : lane_partner::look_again;
    if (!exists) continue;
    ball.time[lane] = flight.time;
    ball.radius[lane] = flight.radius;
    ball.mass[lane] = state.masses[id];
    for (std::size_t index = 0; index < state.side.width; ++index) ball.side[index][lane] = state.side_of(id)[index];
  }
}

void LanePool::leave(std::size_t lane) {
  states_[lane] = nullptr;
  table_.horizon[lane] = 0;
  unread_[lane] = table_.trace[lane] = &traces_[lane * trace_capacity];
}

/// Finds out how much of the table and of the physics the present systems need.
void LanePool::survey() {
  table_.lanes = table_.ball_count = 0;
  table_.has_walls = table_.wraps = table_.epochs.has_gravity = false;
  for (std::size_t lane = 0; lane < member_lanes; ++lane) {
    const State* const state = states_[lane];
    if (state == nullptr) continue;
    table_.lanes = lane + 1;
    table_.ball_count = std::max(table_.ball_count, state->size());
    table_.side_values = state->side.width;
    table_.has_walls |= periodic_axis_count(state->box) < dimensions_;
    table_.wraps |= periodic_axis_count(state->box) > 0;
    table_.epochs.has_gravity |= state->epoch.has_gravity;
  }
}

void LanePool::run() {
  survey();
  if (table_.lanes == 0) return;
  std::size_t turns = most_turns;
  for (std::size_t lane = 0; lane < member_lanes; ++lane) {
    const std::span<const LaneEvent> unread = trace(lane);
    turns = std::min(turns, trace_capacity - 1 - unread.size());
    LaneEvent* const start = &traces_[lane * trace_capacity];
    if (unread.data() != start) table_.trace[lane] = std::ranges::copy(unread, start).out;
    unread_[lane] = start;
  }
  // A lane idles once its epoch has ended. The run ends when half of them do, so that their next epochs can begin.
  kernel_(table_, collide_, turns, static_cast<std::size_t>(std::ranges::count_if(states_, std::identity())) / 2);
}

}  // namespace carom
