#pragma once

#include <array>
#include <cstddef>

#include "collide/epoch_parameters.hpp"

// Small systems side by side, one in each vector lane. Every quantity is a column with a number for each system, so
// that one load fetches it for a whole vector of them.
namespace carom {

/// This many systems run side by side. They fill at least two vectors, so that the processor can work on one while the
/// other waits for a result.
inline constexpr std::size_t member_lanes = 16;
/// A rule with more side state than this does not run in lanes.
inline constexpr std::size_t most_side_values_in_lanes = 4;

struct alignas(64) LaneColumn : std::array<double, member_lanes> {};
using VectorColumns = std::array<LaneColumn, 3>;

/// One ball of each system. The first four fields are those of its Flight.
struct BallColumns {
  VectorColumns position;
  VectorColumns velocity;
  LaneColumn time;
  LaneColumn radius;
  LaneColumn mass;
  std::array<LaneColumn, most_side_values_in_lanes> side;
};

/// The EpochParameters of each system, as far as they can differ between systems that run in lanes.
struct EpochColumns {
  VectorColumns size;
  VectorColumns period;
  VectorColumns inverse_period;
  VectorColumns gravity;
  LaneColumn gravity_size;
  LaneColumn restitution;
  LaneColumn wall_restitution;
  LaneColumn collapse_time;
  LaneColumn elastic_speed;
  LaneColumn hop_time;
  /// It is 1 or 0.
  LaneColumn is_inelastic;
  /// Whether any of the systems has gravity.
  bool has_gravity;

  void set(std::size_t lane, const EpochParameters& epoch) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      size[axis][lane] = epoch.size[axis];
      period[axis][lane] = epoch.period[axis];
      inverse_period[axis][lane] = epoch.inverse_period[axis];
      // Adding a negative zero changes no bit, so a system without gravity can share the formulas of those with it.
      gravity[axis][lane] = epoch.has_gravity ? epoch.gravity[axis] : -0.0;
    }
    gravity_size[lane] = epoch.gravity_size;
    restitution[lane] = epoch.restitution;
    wall_restitution[lane] = epoch.wall_restitution;
    collapse_time[lane] = epoch.collapse_time;
    elastic_speed[lane] = epoch.elastic_speed;
    hop_time[lane] = epoch.hop_time;
    is_inelastic[lane] = epoch.is_inelastic() ? 1 : 0;
  }
};

/// The next event of each system, with copies of the balls that it changes.
struct MemberEvents {
  BallColumns a;
  BallColumns b;
  LaneColumn time;
  /// It is 1 where a and b collide, and 0 elsewhere.
  LaneColumn is_pair;

  /// A MemberKernel writes these, as in a CollisionBatch. They mean nothing where no pair collides.
  std::array<LaneColumn, tensor_components.size()> virial;
  LaneColumn heat;
  /// It is 1 where the collapse guard has acted, and 0 elsewhere.
  LaneColumn guarded;
};

}  // namespace carom
