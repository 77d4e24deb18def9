#pragma once

#include <array>
#include <cstdint>

#include "collide/epoch_parameters.hpp"
#include "core/archive.hpp"

namespace carom {

/// What the walls that travel, and the sheared sides, remember from one review to the next. protocol/pistons.hpp has
/// the logic that reads and updates it; the schedulers only watch its limit.
struct PistonState {
  /// The control of one wall.
  struct Piston {
    /// The tally's total impulse on the wall at the last review.
    double impulse = 0;
    /// The rest is for a wall under pressure. The speed is outwards.
    double speed = 0;
    /// The pressure that it has borne over the last few reviews.
    double recent_pressure = 0;
    /// The impulse beyond that of the set pressure, for each unit of area, which it has not yet given way to.
    double surplus = 0;
    /// The same excess, summed over all the time since the wall first came near the set pressure.
    double excess = 0;
    bool has_arrived = false;
    /// The share of the speed that would match the impedance of the gas.
    double gain = 0;
    /// The sums of the relative errors of the pressure, and of their squares, since the gain was last chosen.
    double errors = 0;
    double squared_errors = 0;
    std::int32_t readings = 0;

    void transfer(Archive& archive) {
      archive(impulse, speed, recent_pressure, surplus, excess, has_arrived, gain, errors, squared_errors, readings);
    }
  };

  std::array<Piston, wall_count> walls;
  /// The time of the last review, and the time until the next. That is zero until the first has been planned.
  double reviewed_at = 0;
  double interval = 0;
  /// The tally's totals at the last review, collisions with walls included.
  std::int64_t collisions = 0;
  double obstacle_impulse = 0;
  double shear_virial = 0;
  /// Balls that are being crushed collide without end before any planned time. So an epoch also ends with the collision
  /// that reaches this count.
  std::int64_t limit = INT64_MAX;

  void transfer(Archive& archive) {
    archive(walls, reviewed_at, interval, collisions, obstacle_impulse, shear_virial, limit);
  }
};

}  // namespace carom
