#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "collide/member_columns.hpp"

// The inner loop of small systems that run side by side, compiled for several instruction sets and chosen at run time.
namespace carom {

/// A system with more balls than this does not run in lanes.
inline constexpr std::size_t most_balls_in_lanes = 16;

/// In lanes, a partner is a whole number held as a double: the id of a ball, or one of these.
namespace lane_partner {
/// The ball that was to be hit has changed its flight.
inline constexpr int spoiled = -2;
/// Other periodic images must be tried.
inline constexpr int look_again = -1;
/// The number of the wall is added to this.
inline constexpr int first_wall = most_balls_in_lanes;
/// An event's rank is the lower of its ball and its partner, times this, plus the higher.
inline constexpr int rank_base = 32;
}  // namespace lane_partner

/// An event that a lane has carried out, with all that its State needs to follow. The kernel writes it two numbers at a
/// time, which sets the order of the fields.
struct alignas(64) LaneEvent {
  double time;
  /// Twice the rank, plus 1 if the collapse guard has acted.
  double code;
  /// The change in kinetic energy.
  double heat;
  /// For a pair, the virial by tensor_components. For a wall, the impulse and then the change in gravity's power.
  std::array<double, tensor_components.size() + 1> terms;

  struct Coordinate {
    double position;
    double velocity;
  };
  /// The new flights, by axis and then by ball. The ball with the lower id comes first.
  std::array<std::array<Coordinate, 2>, 3> motion;
  std::array<std::array<double, most_side_values_in_lanes>, 2> side;
};

/// The systems in the lanes. All of them have the same dimension and the same pair rule.
struct LaneTable {
  /// A system with fewer than `ball_count` balls has NaN for the positions of the others, which then touch nothing.
  std::array<BallColumns, most_balls_in_lanes> balls;
  /// Each ball's prediction.
  std::array<LaneColumn, most_balls_in_lanes> next_time;
  std::array<LaneColumn, most_balls_in_lanes> next_partner;
  EpochColumns epochs;
  /// As in an ImageWatch, which must have a single offset.
  VectorColumns inverse_room;
  /// A lane carries out no event from this time on. It is zero in a lane that is free.
  LaneColumn horizon;
  /// After a run, `events.time` is a time before which each lane has carried out every event.
  MemberEvents events;
  /// Where each lane writes its next event.
  std::array<LaneEvent*, member_lanes> trace;

  /// The number of lanes up to the last that is in use.
  std::size_t lanes;
  std::size_t ball_count;
  std::size_t side_values;
  /// Whether any of the systems has walls, and whether any has a periodic axis.
  bool has_walls;
  bool wraps;
};

/// Takes up to `turns` turns, in each of which every lane carries out at most one event. It returns early once no more
/// than `fewest_busy` lanes are short of their horizon.
using LaneKernel = void (*)(LaneTable& table, MemberKernel collide, std::size_t turns, std::size_t fewest_busy);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<LaneKernel> lane_kernels(int dimensions);

}  // namespace carom
