#pragma once

#include <array>
#include <vector>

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
  double radius;
};

/// What the collision rules need to know of the box.
struct Space {
  int dimensions = 2;
  Vec3 size{};
  std::array<bool, 3> walled{};

  /// The side and its reciprocal along periodic axes. Zero along the others, where wrapping then does nothing.
  Vec3 period{};
  Vec3 inverse_period{};

  Vec3 gravity{};
  bool has_gravity = false;

  /// For each axis, the speed given to a ball that lies on the wall which supports it against gravity.
  Vec3 hop_speed{};

  /// Offsets from the nearest periodic image to those that can touch a particle at the same instant, in lexicographic
  /// order. Only the zero offset, unless a side is two diameters or less.
  std::vector<Vec3> touching_images{Vec3{}};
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
