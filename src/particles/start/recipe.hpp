#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "carom/particles/system.hpp"

namespace carom {

struct Cuboid {
  Vec3 from{};
  Vec3 to{};
  bool operator==(const Cuboid&) const = default;
};

struct Ball {
  Vec3 centre{};
  double radius = 0;
  bool operator==(const Ball&) const = default;
};

/// Where particles are placed, whole. Nothing means the box.
using Region = std::variant<std::monostate, Cuboid, Ball>;

enum class Placement : std::uint8_t { automatic, random, lattice };

/// How velocities are drawn.
struct Agitation {
  enum class Kind : std::uint8_t {
    /// Maxwellian, at exactly the temperature `value`.
    temperature,
    /// The speed `value`, in a random direction.
    speed,
    /// The velocities that came with the positions stand.
    given
  };
  Kind kind = Kind::temperature;
  double value = 1;
  bool operator==(const Agitation&) const = default;
};

struct SpeciesRecipe {
  std::string name;
  /// Where it was defined, to begin a message with.
  std::string origin;
  /// How many are still to be placed, with this radius and mass.
  std::size_t count = 0;
  double radius = 0.5;
  double mass = 1;
  Region region;
  Placement placement = Placement::automatic;
  /// For a perfect lattice: the unit cells along each axis. Species with the same cells and region share the sites.
  std::optional<std::array<std::int64_t, 3>> cells;

  Agitation agitation;
  Vec3 drift{};
};

/// How to make a start.
struct StartRecipe {
  /// The box, and the particles whose positions are given.
  ParticleSystem given;
  std::vector<SpeciesRecipe> species;
  /// Copies of the box along each axis.
  std::array<std::int64_t, 3> copies{1, 1, 1};
  std::uint64_t seed = 1;

  [[nodiscard]] double particle_count() const;
};

/// Places the particles, replicates them and draws their velocities. Throws InputError if they do not fit.
/// If any are placed, the result is ordered by species.
ParticleSystem make_start(StartRecipe recipe);

}  // namespace carom
