#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

#include "carom/particles/system.hpp"
#include "collide/flight.hpp"
#include "core/vector_math.hpp"
#include "particles/state/obstacles.hpp"

namespace carom {

inline constexpr std::int64_t max_particles = INT32_MAX;

/// Overlaps up to this share of the contact distance count as rounding.
inline constexpr double overlap_tolerance = 1e-9;

/// The volume of a sphere, or the area of a disk in two dimensions.
inline double ball_volume(double radius, int dimensions) {
  return std::numbers::pi * radius * radius * (dimensions == 2 ? 1 : 4 * radius / 3);
}

/// The packing fraction at which equal balls are close packed.
inline double densest_packing(int dimensions) { return dimensions == 2 ? 0.9069 : 0.7405; }

inline double volume_of(const Vec3& size, int dimensions) {
  return size[0] * size[1] * (dimensions == 2 ? 1 : size[2]);
}

inline double longest_side(const Vec3& size, int dimensions) {
  return *std::max_element(size.begin(), size.begin() + dimensions);
}

/// No coordinate in the epoch's box is much larger than this, which gives the scale of their rounding.
inline double farthest_coordinate(const EpochParameters& epoch) {
  return longest_side(epoch.size, epoch.dimensions) + std::sqrt(squared_norm(epoch.origin));
}

/// The smallest cuboid that holds both the `bounds` and the `point`.
inline Bounds enclosing(const Bounds& bounds, const Vec3& point) {
  return {per_axis_min(bounds.low, point), per_axis_max(bounds.high, point)};
}

inline bool is_walled(const Box& box, int axis) {
  return axis < box.dimensions && box.boundary[axis] == Boundary::walls;
}

inline bool is_periodic(const Box& box, int axis) {
  return axis < box.dimensions && box.boundary[axis] == Boundary::periodic;
}

inline int periodic_axis_count(const Box& box) {
  return static_cast<int>(std::count(box.boundary.begin(), box.boundary.begin() + box.dimensions, Boundary::periodic));
}

BoxGeometry geometry_of(const Box& box);
/// The geometry of a system's box, with its obstacles and its contact distances.
BoxGeometry geometry_of(const ParticleSystem& system);

inline Vec3 unwrapped_position(const Particle& particle, const Box& box) {
  Vec3 position = particle.position;
  for (int axis = 0; axis < box.dimensions; ++axis) position[axis] += particle.image[axis] * box.size[axis];
  if (box.tilt != 0) position[0] += particle.image[1] * box.tilt;
  return position;
}

/// The velocity of the shear flow at a position.
inline Vec3 flow_at(const Vec3& position, const Box& box, double shear_rate) {
  return {shear_rate * (position[1] - box.size[1] / 2), 0, 0};
}

/// Whether a wall moves along its axis and does not come back, by its velocity or under a pressure.
inline bool travels(const Wall& wall, int axis) { return wall.velocity[axis] != 0 || wall.pressure > 0; }
bool has_travelling_walls(const Conditions& conditions);

/// Whether a wall or an active obstacle absorbs.
bool has_sinks(const Conditions& conditions);
/// Whether sinks or sources can change the number of particles.
inline bool changes_number(const Conditions& conditions) {
  return has_sinks(conditions) || !conditions.sources.empty();
}

/// Whether a thermostat or a thermal surface draws random velocities.
bool has_bath(const Conditions& conditions);

/// The axes along which the total momentum is conserved, or is changed by nothing but drag.
std::array<bool, 3> conserved_axes(const Box& box, const Conditions& conditions, bool has_scatterers);

/// The shortest side of the box, less the amplitudes of its two walls.
double narrowest_gap(const Box& box, const Conditions& conditions);

/// The side of a cube that holds `volume` of the box. Where a side of the box is shorter, the cube is flattened to fit.
double cube_side(double volume, const Vec3& size, int dimensions);

/// Moves a particle into the box by whole periods, and counts them in its image.
void wrap_into_box(Vec3& position, std::array<std::int32_t, 3>& image, const BoxGeometry& geometry);

/// The same at a `time` in an epoch. Under shear, the velocity changes too, and the image is that for least_tilt_at().
void wrap_into_box(Vec3& position, Vec3& velocity, std::array<std::int32_t, 3>& image, double time,
                   const EpochParameters& epoch);

/// Whether balls could fall asleep if sleep were on. That takes gravity. A thermostat or a shear would keep waking
/// every ball, sleepers that grow would grow into each other, and a wall that travels would run into them.
bool lets_balls_sleep(const Vec3& gravity, const Conditions& conditions, bool radii_grow);

}  // namespace carom
