#include "particles/schedule/lanes/lane_kernel.hpp"

#include <cstddef>
#include <cstdint>

#include "collide/wall.hpp"
#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/lanes/lane_kernel.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "collide/lanes-inl.hpp"
#include "collide/member_columns-inl.hpp"
#include "core/mask_bits-inl.hpp"
#include "particles/schedule/small/image_watch-inl.hpp"

// GCC 12 merges the identical accessors of different arrays, and then takes one array for the other.
#pragma GCC diagnostic ignored "-Warray-bounds"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/contact_time-inl.hpp"
#include "collide/generic/rebound-inl.hpp"
// This uses the types of rebound-inl.hpp.
#include "collide/generic/wall-inl.hpp"

namespace {

/// It equals no ball's id and no partner.
constexpr double nobody = -3;

/// What the lanes of one vector do in a turn. Each carries out its first event, and predicts again for two balls, a and
/// b. An event that leaves b free spends it on a spoiled prediction, which would otherwise take a turn of its own.
///
/// Every lane has other balls to work on. They are picked and put back by a pass over all balls, with a mask for each,
/// which is faster than moving single numbers in and out of vectors.
struct Turn {
  Lanes rank;
  Lanes a;
  Lanes b;
  /// The partner in the event: a ball, a wall, or `nobody` if the turn is only book-keeping.
  Lanes partner;
};

template <std::size_t Dimensions>
HWY_INLINE void pick_ball(const LaneTable& table, std::size_t first, Lanes id, BallColumns& into) {
  auto flight = load_flight<Dimensions>(table.balls[0], first);
  Lanes mass = load(&table.balls[0].mass[first]);
  Lanes ball = 1.0;
  for (std::size_t k = 1; k < table.ball_count; ++k, ball = ball + 1.0) {
    flight = where(id == ball, load_flight<Dimensions>(table.balls[k], first), flight);
    mass = where(id == ball, load(&table.balls[k].mass[first]), mass);
  }
  store_flight(flight, into, first);
  store(flight.radius, &into.radius[first]);
  store(mass, &into.mass[first]);
}

/// Finds each lane's first event, and copies its balls.
template <std::size_t Dimensions>
HWY_INLINE Turn begin_turn(LaneTable& table, std::size_t first) {
  Lanes time = never;
  for (std::size_t k = 0; k < table.ball_count; ++k) time = minimum(time, load(&table.next_time[k][first]));
  constexpr double base = lane_partner::rank_base;
  Lanes rank = never;
  Lanes spoiled = nobody;
  Lanes ball = 0.0;
  for (std::size_t k = 0; k < table.ball_count; ++k, ball = ball + 1.0) {
    const Lanes partner = load(&table.next_partner[k][first]);
    const Lanes own_rank = minimum(ball, partner) * base + maximum(ball, partner);
    rank = minimum(rank, where(load(&table.next_time[k][first]) == time, own_rank, never));
    spoiled = where(partner == double{lane_partner::spoiled}, ball, spoiled);
  }
  const Lanes lower = nearest_whole_plus(rank * (1 / base) - 0.49, 0);
  const Lanes higher = rank - lower * base;
  const LaneCondition is_due = time < load(&table.horizon[first]);
  const LaneCondition is_event = is_due && !(lower < 0.0);
  const LaneCondition is_pair = is_event && higher < double{lane_partner::first_wall};
  const Turn turn{rank, where(is_event, lower, where(is_due, higher, nobody)),
                  where(is_pair, higher, where(is_due, spoiled, nobody)), where(is_event, higher, nobody)};

  MemberEvents& events = table.events;
  store(time, &events.time[first]);
  store(where(is_pair, 1.0, 0.0), &events.is_pair[first]);
  pick_ball<Dimensions>(table, first, turn.a, events.a);
  pick_ball<Dimensions>(table, first, turn.b, events.b);
  return turn;
}

/// Bounces ball a off the walls, in the lanes where that is the event. Its figures take the place of a collision's.
template <std::size_t Dimensions>
HWY_INLINE void bounce_off_walls(LaneTable& table, std::size_t first, const Turn& turn) {
  MemberEvents& events = table.events;
  const EpochLanes<Dimensions> epoch(table.epochs, first);
  const Lanes wall = turn.partner - double{lane_partner::first_wall};
  const Lanes time = load(&events.time[first]);
  const auto arriving = load_flight<Dimensions>(events.a, first);
  auto flight = arriving;
  move_to(flight, time, epoch);

  Lanes sign = 0.0;
  Lanes before = 0.0;
  Lanes pressing = 0.0;
  for (int side = 0; side < 2 * static_cast<int>(Dimensions); ++side) {
    const LaneCondition is_hit = wall == static_cast<double>(side);
    sign = where(is_hit, inward_sign(side), sign);
    before = where(is_hit, inward_sign(side) * flight.velocity[axis_of(side)], before);
    pressing = where(is_hit, weight_on(side, epoch), pressing);
  }
  const Parting<Lanes> parting = part_from_surface(arriving.time, time, magnitude(before), 1, pressing, epoch);
  const auto after = velocity_from_wall<Lanes>(parting.speed, 0.0, 0.0);
  const auto old_velocity = flight.velocity;
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    const LaneCondition is_along = magnitude(wall - (2.0 * static_cast<double>(axis) + 0.5)) < 1.0;
    flight.velocity[axis] = where(is_along, sign * after, flight.velocity[axis]);
  }

  const Lanes mass = load(&events.a.mass[first]);
  const auto [heat, power] = energy_change(old_velocity, flight.velocity, mass, epoch);
  const LaneCondition is_pair = wall < 0.0;
  store_flight(where(is_pair, arriving, flight), events.a, first);
  store(where(is_pair, load(&events.heat[first]), heat), &events.heat[first]);
  store(where(is_pair, load(&events.virial[0][first]), mass * (after - before)), &events.virial[0][first]);
  store(where(is_pair, load(&events.virial[1][first]), power), &events.virial[1][first]);
  store(where(is_pair, load(&events.guarded[first]), where(parting.guarded, 1.0, 0.0)), &events.guarded[first]);
}

/// Side state is rare and no prediction reads it, so it is moved one number at a time. This copies it from the balls to
/// the events or, once those are `done`, back to the balls and into the trace.
HWY_INLINE void move_side_state(LaneTable& table, std::size_t first, const Turn& turn, bool done) {
  std::array<std::array<double, lane_count>, 2> ids;
  store(turn.a, ids[0].data());
  store(turn.b, ids[1].data());
  for (std::size_t lane = first; lane < first + lane_count; ++lane) {
    for (std::size_t which = 0; which < 2 && table.events.is_pair[lane] > 0; ++which) {
      BallColumns& ball = table.balls[static_cast<std::size_t>(ids[which][lane - first])];
      BallColumns& copy = which == 0 ? table.events.a : table.events.b;
      for (std::size_t index = 0; index < table.side_values; ++index) {
        if (done) {
          ball.side[index][lane] = table.trace[lane]->side[which][index] = copy.side[index][lane];
        } else {
          copy.side[index][lane] = ball.side[index][lane];
        }
      }
    }
  }
}

/// Every lane writes to its trace, but only those with an event move on in it.
template <std::size_t Dimensions>
HWY_INLINE void write_trace(LaneTable& table, std::size_t first, const Turn& turn) {
  const MemberEvents& events = table.events;
  std::array<LaneEvent*, lane_count> rows;
  std::copy_n(&table.trace[first], lane_count, rows.begin());
  constexpr std::size_t terms = offsetof(LaneEvent, terms) / sizeof(double);
  constexpr std::size_t motion = offsetof(LaneEvent, motion) / sizeof(double);
  store_in_rows(load(&events.time[first]), turn.rank + turn.rank + load(&events.guarded[first]), rows.data(), 0);
  store_in_rows(load(&events.heat[first]), load(&events.virial[0][first]), rows.data(), terms - 1);
  for (std::size_t k = 1; k < tensor_size(Dimensions); k += 2) {
    const Lanes second = k + 1 < tensor_size(Dimensions) ? load(&events.virial[k + 1][first]) : Lanes(0.0);
    store_in_rows(load(&events.virial[k][first]), second, rows.data(), terms + k);
  }
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    for (std::size_t which = 0; which < 2; ++which) {
      const BallColumns& ball = which == 0 ? events.a : events.b;
      store_in_rows(load(&ball.position[axis][first]), load(&ball.velocity[axis][first]), rows.data(),
                    motion + 4 * axis + 2 * which);
    }
  }
  const std::uint32_t has_event = bits_of(DoubleTag(), (turn.partner > nobody).raw);
  for (std::size_t lane = 0; lane < lane_count; ++lane) table.trace[first + lane] += (has_event >> lane) & 1U;
}

/// A ball's first event among those that it has been offered. Of equal times the first offer stays, so offers must come
/// in the order of their ranks.
struct Soonest {
  HWY_INLINE void offer(Lanes offered_time, Lanes offered_partner) {
    partner = where(offered_time < time, offered_partner, partner);
    time = minimum(time, offered_time);
  }

  Lanes time;
  Lanes partner;
};

/// Along each axis, only one of the two walls can be hit first: the one that the ball moves towards, if it gets there.
template <std::size_t Dimensions>
HWY_INLINE void offer_walls(const FlightLanes<Dimensions>& flight, const EpochLanes<Dimensions>& epoch, Soonest& next) {
  for (int low_wall = 0; low_wall < 2 * static_cast<int>(Dimensions); low_wall += 2) {
    const Approach<Lanes> low = approach_to_wall(flight, low_wall, epoch);
    const Approach<Lanes> high = approach_to_wall(flight, low_wall + 1, epoch);
    const LaneCondition is_high = (high.rate < 0.0 && high.will_close()) || !low.will_close();
    const Approach<Lanes> chosen{where(is_high, high.gap, low.gap), where(is_high, high.rate, low.rate),
                                 where(is_high, high.acceleration, low.acceleration)};
    const Lanes time = maximum(flight.time + chosen.delay(), next_instant(flight.time));
    const double code = lane_partner::first_wall + low_wall;
    next.offer(where(epoch.period[axis_of(low_wall)] > 0.0, never, time), where(is_high, code + 1, code));
  }
}

/// The outlooks of a and b, from the range of all velocities. Gravity changes no velocity along a periodic axis.
template <std::size_t Dimensions>
HWY_INLINE std::array<Outlook, 2> outlooks_of(const LaneTable& table, std::size_t first,
                                              const std::array<FlightLanes<Dimensions>, 2>& own) {
  std::array<Lanes, 2> rates{0.0, 0.0};
  for (std::size_t axis = 0; axis < Dimensions; ++axis) {
    Lanes least = minimum(own[0].velocity[axis], own[1].velocity[axis]);
    Lanes most = maximum(own[0].velocity[axis], own[1].velocity[axis]);
    for (std::size_t k = 0; k < table.ball_count; ++k) {
      least = minimum(least, load(&table.balls[k].velocity[axis][first]));
      most = maximum(most, load(&table.balls[k].velocity[axis][first]));
    }
    for (std::size_t which = 0; which < 2; ++which) {
      const Lanes fastest = maximum(most - own[which].velocity[axis], own[which].velocity[axis] - least);
      rates[which] = maximum(rates[which], fastest * load(&table.inverse_room[axis][first]));
    }
  }
  const Lanes now = load(&table.events.time[first]);
  return {Outlook(now, rates[0]), Outlook(now, rates[1])};
}

/// Puts a and b back among the balls, and finds their next events. A ball never meets itself, as it has no speed
/// relative to itself.
template <std::size_t Dimensions, bool Wraps>
HWY_INLINE std::array<Soonest, 2> put_back_and_predict(LaneTable& table, std::size_t first, const Turn& turn) {
  const EpochLanes<Dimensions> epoch(table.epochs, first);
  const std::array own{load_flight<Dimensions>(table.events.a, first), load_flight<Dimensions>(table.events.b, first)};
  const Soonest nothing{never, double{lane_partner::look_again}};
  std::array next{nothing, nothing};
  std::array<Lanes, 2> middle;
  if constexpr (Wraps) {
    const std::array<Outlook, 2> outlooks = outlooks_of(table, first, own);
    for (std::size_t which = 0; which < 2; ++which) {
      next[which].time = outlooks[which].end;
      middle[which] = outlooks[which].middle;
    }
  }
  Lanes ball = 0.0;
  for (std::size_t k = 0, count = table.ball_count; k < count; ++k, ball = ball + 1.0) {
    auto other =
        where(turn.a == ball, own[0], where(turn.b == ball, own[1], load_flight<Dimensions>(table.balls[k], first)));
    other.radius = load(&table.balls[k].radius[first]);
    store_flight(other, table.balls[k], first);
    for (std::size_t which = 0; which < 2; ++which) {
      const PairMotion<Lanes, Dimensions, EpochLanes<Dimensions>> motion(own[which], other,
                                                                         own[which].radius + other.radius, epoch);
      next[which].offer(Wraps ? motion.contact_time(motion.nearest_shift(middle[which])) : motion.contact_time(), ball);
    }
  }
  for (std::size_t which = 0; which < 2 && table.has_walls; ++which) offer_walls(own[which], epoch, next[which]);
  return next;
}

/// Stores the new predictions, and spoils those that named a ball whose flight has changed.
HWY_INLINE void end_turn(LaneTable& table, std::size_t first, const Turn& turn, const std::array<Soonest, 2>& next) {
  const Lanes changed_a = where(turn.partner > nobody, turn.a, nobody);
  const Lanes changed_b = where(turn.partner == turn.b, turn.b, nobody);
  Lanes ball = 0.0;
  for (std::size_t k = 0, count = table.ball_count; k < count; ++k, ball = ball + 1.0) {
    Lanes partner = load(&table.next_partner[k][first]);
    partner = where(partner == changed_a || partner == changed_b, double{lane_partner::spoiled}, partner);
    const LaneCondition is_a = turn.a == ball;
    const LaneCondition is_b = turn.b == ball;
    store(where(is_a, next[0].partner, where(is_b, next[1].partner, partner)), &table.next_partner[k][first]);
    store(where(is_a, next[0].time, where(is_b, next[1].time, load(&table.next_time[k][first]))),
          &table.next_time[k][first]);
  }
}

/// Each step goes through all vectors before the next step begins, so that they hide each other's latency.
template <std::size_t Dimensions>
void take_turns(LaneTable& table, MemberKernel collide, std::size_t turns, std::size_t fewest_busy) {
  std::array<Turn, member_lanes / lane_count> all;
  const std::size_t lanes = table.lanes;
  for (std::size_t busy = member_lanes; turns > 0 && busy > fewest_busy; --turns) {
    busy = 0;
    for (std::size_t first = 0; first < lanes; first += lane_count) {
      const Turn& turn = all[first / lane_count] = begin_turn<Dimensions>(table, first);
      busy += hn::CountTrue(DoubleTag(), (turn.a > nobody).raw);
      if (table.side_values > 0) move_side_state(table, first, turn, false);
    }
    collide(table.events, lanes, table.epochs);
    for (std::size_t first = 0; first < lanes && table.has_walls; first += lane_count)
      bounce_off_walls<Dimensions>(table, first, all[first / lane_count]);
    for (std::size_t first = 0; first < lanes; first += lane_count) {
      const Turn& turn = all[first / lane_count];
      if (table.side_values > 0) move_side_state(table, first, turn, true);
      const auto next = table.wraps ? put_back_and_predict<Dimensions, true>(table, first, turn)
                                    : put_back_and_predict<Dimensions, false>(table, first, turn);
      write_trace<Dimensions>(table, first, turn);
      end_turn(table, first, turn, next);
    }
  }
}

void choose_lane_kernel(int dimensions, LaneKernel& kernel) {
  kernel = dimensions == 2 ? take_turns<2> : take_turns<3>;
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_lane_kernel);

std::vector<LaneKernel> lane_kernels(int dimensions) {
  return kernels_of<LaneKernel>(HWY_DISPATCH_TABLE(choose_lane_kernel), dimensions);
}

}  // namespace carom
#endif
