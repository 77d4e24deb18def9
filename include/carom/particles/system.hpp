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

/// The space from the origin to `size`. In two dimensions, the third size and boundary are ignored.
struct Box {
  int dimensions = 2;
  Vec3 size{};
  std::array<Boundary, 3> boundary{Boundary::periodic, Boundary::periodic, Boundary::periodic};
  /// An acceleration, along walled axes only.
  Vec3 gravity{};
};

/// Where the box's sides are at one time. They differ from the origin and the box's size where a wall is displaced.
struct Bounds {
  Vec3 low{};
  Vec3 high{};

  [[nodiscard]] Vec3 size() const { return {high[0] - low[0], high[1] - low[1], high[2] - low[2]}; }
};

/// A hard disk or sphere.
struct Particle {
  /// Of the centre, inside the box.
  Vec3 position{};
  Vec3 velocity{};
  double radius = 0.5;
  double mass = 1.0;
  /// A label, from 0.
  std::int32_t species = 0;
  /// How often it has crossed each periodic side: its unwrapped position is `position + image * size`.
  std::array<std::int32_t, 3> image{};
};

/// The distance at which two species touch, where that is not the sum of their radii. It holds for their mean radii,
/// and scales with the sum. Zero lets them pass through each other.
struct Contact {
  std::int32_t first = 0;
  std::int32_t second = 0;
  double distance = 0;
};

/// All that a simulation starts from. Particles keep their order, and a particle's index is its id.
struct ParticleSystem {
  Box box;
  std::vector<Particle> particles;
  std::vector<Obstacle> obstacles;
  std::vector<Contact> contacts;
  Conditions conditions;
  /// Of thermal walls and Andersen's thermostat.
  std::uint64_t seed = 1;
  /// Optional: names a particle in an error message, for example by the line that it was read from.
  std::function<std::string(std::size_t index)> describe;
};

}  // namespace carom
