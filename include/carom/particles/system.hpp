#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "carom/core/vec3.hpp"
#include "carom/particles/conditions.hpp"
#include "carom/particles/obstacle.hpp"

namespace carom {

enum class Boundary : std::uint8_t { periodic, walls };

/// The rectangular region from the origin to `size`. Each axis is either periodic or has a wall at both ends. In two
/// dimensions, the third size and boundary are ignored.
struct Box {
  int dimensions = 2;
  Vec3 size{};
  std::array<Boundary, 3> boundary{Boundary::periodic, Boundary::periodic, Boundary::periodic};
  /// The acceleration of every particle.
  Vec3 gravity{};
  /// How far the periodic image one box up along y is shifted along x. Shear changes it with time. Positions still lie
  /// in the rectangular region.
  double tilt = 0;
};

/// The positions of the box's sides at one instant. They are the origin and Box::size, except where a wall is
/// displaced.
struct Bounds {
  Vec3 low{};
  Vec3 high{};

  [[nodiscard]] Vec3 size() const { return {high[0] - low[0], high[1] - low[1], high[2] - low[2]}; }
};

/// A hard disk or sphere.
struct Particle {
  /// The position of the centre, wrapped into the box.
  Vec3 position{};
  Vec3 velocity{};
  double radius = 0.5;
  double mass = 1.0;
  /// The index of the particle's species, counted from 0.
  std::int32_t species = 0;
  /// The net number of times that the particle has crossed the box along each periodic axis. Its unwrapped position is
  /// `position + image * size`, plus the box's tilt times the image along y, which is added to x.
  std::array<std::int32_t, 3> image{};
};

/// Makes a mixture non-additive: particles of the species `first` and `second` touch at `distance` instead of the sum
/// of their radii. The distance holds for particles with their species' mean radii, and scales with the sum of the
/// radii for others. A distance of zero lets the two species pass through each other.
struct Contact {
  std::int32_t first = 0;
  std::int32_t second = 0;
  double distance = 0;
};

/// Holds the centres of two particles from `shortest` to `longest` apart. They bounce elastically at both lengths, and
/// feel neither each other's hard core nor any well. The lengths stay the same when radii grow.
struct Bond {
  /// The indices of the particles.
  std::int32_t first = 0;
  std::int32_t second = 0;
  double shortest = 0.9;
  double longest = 1.1;
  bool operator==(const Bond&) const = default;
};

/// Everything that a Simulation starts from. It is plain data: fill it in yourself, or get it from
/// Scenario::particle_system(). The Simulation checks it. Particles keep their order, and a particle's index is its id.
struct ParticleSystem {
  Box box;
  std::vector<Particle> particles;
  std::vector<Obstacle> obstacles;
  std::vector<Contact> contacts;
  Conditions conditions;
  /// The seed of the random numbers that thermal walls and thermostats draw.
  std::uint64_t seed = 1;
  /// If this is set, error messages use it to name a particle, for example by the line of the file that it came from.
  std::function<std::string(std::size_t index)> describe;
  /// The spin of each particle, in radians for each unit of time, or nothing if none turns at the start. A disk turns
  /// about z alone, anticlockwise if that component is positive.
  std::vector<Vec3> angular_velocities;
  /// The moment of inertia I / (m r^2) of each species. A species beyond the end of the list is solid, which gives 1/2
  /// for a disk and 2/5 for a sphere.
  std::vector<double> inertia;
  std::vector<Bond> bonds;
};

}  // namespace carom
