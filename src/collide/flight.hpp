#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "collide/contact_table.hpp"
#include "core/vector_math.hpp"

namespace carom {

/// A particle's state at its last physical event. Only such an event, or the start of an epoch, writes it; everything
/// else evaluates a copy. One cache line, in the order that the vector kernels load it.
struct alignas(64) Flight {
  /// Not wrapped into the box until the epoch ends.
  Vec3 position;
  Vec3 velocity;
  /// Since the epoch began, so never negative.
  double time;
  /// At the epoch's start.
  double radius;
};

/// The most flights that a vector holds, and one for the lanes that are left over, which no thread writes.
inline constexpr std::size_t most_flight_lanes = 8;
inline constexpr Flight idle_flight{};

class ObstacleField;

inline constexpr int wall_count = 6;

struct WallState : Wall {
  /// At the epoch's start, in turns.
  double phase = 0;
  /// Its rest position along its axis, from the side of the box. A wall that is stopped while displaced rests there.
  double rest = 0;
};

/// What the collision rules need to know of the box and the conditions. It is constant during an epoch.
struct Space {
  int dimensions = 2;
  Vec3 size{};
  std::array<bool, 3> walled{};

  /// The side and its reciprocal along periodic axes. Zero along the others, where wrapping then does nothing.
  Vec3 period{};
  Vec3 inverse_period{};

  Vec3 gravity{};
  double gravity_size = 0;
  bool has_gravity = false;

  /// Radii are multiplied by scale().
  double growth = 0;
  /// No particle touches anything further from its centre than its flight's radius times this.
  double reach = 1;
  ContactTable contacts;

  double restitution = 1;
  double wall_restitution = 1;
  /// The two forms of the collapse guard, of which at least one is zero.
  double collapse_time = 0;
  double elastic_speed = 0;
  /// How long one hop of a resting ball lasts, unless it hops at `elastic_speed`.
  double hop_time = 0;

  /// Whether events or gravity can change the kinetic energy, so that the tally must follow it.
  bool energy_varies = false;

  std::array<WallState, wall_count> walls{};
  /// Null if there are none.
  std::shared_ptr<const ObstacleField> obstacles;

  /// Of Andersen's thermostat.
  double kick_rate = 0;
  double kick_temperature = 0;
  std::uint64_t seed = 0;
  /// The epoch's number and length.
  std::uint64_t epoch = 0;
  double horizon = never;

  /// Offsets from the nearest periodic image to those that can touch a particle at the same instant, in lexicographic
  /// order. Only the zero offset, unless a side is two diameters or less.
  std::vector<Vec3> touching_images{Vec3{}};

  [[nodiscard]] double scale(double time) const { return 1 + growth * time; }
  [[nodiscard]] bool is_inelastic() const { return restitution < 1 || wall_restitution < 1; }
  [[nodiscard]] bool pairs_change_energy() const { return restitution < 1 || growth != 0; }
  [[nodiscard]] bool may_collapse() const { return is_inelastic() && collapse_time == 0 && elastic_speed == 0; }
};

inline Vec3 position_at(const Flight& flight, double time, const Space& space) {
  const double elapsed = time - flight.time;
  if (!space.has_gravity) return flight.position + flight.velocity * elapsed;
  return flight.position + (flight.velocity + (space.gravity * 0.5) * elapsed) * elapsed;
}

inline Vec3 velocity_at(const Flight& flight, double time, const Space& space) {
  if (!space.has_gravity) return flight.velocity;
  return flight.velocity + space.gravity * (time - flight.time);
}

/// Starts a new flight at `time` that continues the old one.
inline void move_to(Flight& flight, double time, const Space& space) {
  flight.position = position_at(flight, time, space);
  flight.velocity = velocity_at(flight, time, space);
  flight.time = time;
}

/// The collapse guard by time, of Luding and McNamara (1998). Only an epoch's first flights start at zero, and not with
/// an event.
inline bool follows_closely(double start, double time, const Space& space) {
  return start > 0 && time - start < space.collapse_time;
}

inline constexpr double next_instant_factor = 1 + 0x1p-52;
inline constexpr double first_instant = 1e-300;

/// One or two doubles after `time`. No event is earlier than this after the flights that cause it, so events at one
/// instant cannot cause each other, and their order is settled by rank alone.
inline double next_instant(double time) { return time * next_instant_factor + first_instant; }

/// The shortest vector that differs from `separation` by whole periods.
inline Vec3 nearest_image(const Vec3& separation, const Space& space) {
  return separation - per_axis_product(nearest_whole(per_axis_product(separation, space.inverse_period)), space.period);
}

/// Offsets, in whole periods and lexicographic order, from the nearest image to all that can be within `distance`.
std::vector<Vec3> images_within(double distance, const Space& space);

}  // namespace carom
