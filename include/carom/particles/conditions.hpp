#pragma once

#include <array>
#include <cstdint>
#include <optional>

// What may change during a run. docs/physics.md has the rules.
namespace carom {

struct Collisions {
  /// The share of the normal speed that a pair keeps, from 0 to 1.
  double restitution = 1;
  /// The same for walls and obstacles.
  double wall_restitution = 1;
  /// If given, the collapse guard goes by time in the place of speed: a collision this soon after either partner's last
  /// event is elastic. Zero turns the guard off.
  std::optional<double> collapse_time;
  /// The collapse guard: what meets at the normal speed g parts at max(restitution g, min(g, elastic_speed)). Zero
  /// turns it off. Empty lets it follow the system's speeds and gravity.
  std::optional<double> elastic_speed;
  bool operator==(const Collisions&) const = default;
};

struct Thermostat {
  enum class Kind : std::uint8_t {
    none,
    /// Each particle gets a new Maxwellian velocity at random times, `rate` for each unit of time on average.
    andersen,
    /// All velocities are scaled to the temperature: at once, and then `rate` times for each unit of time.
    rescale
  };
  Kind kind = Kind::none;
  double temperature = 1;
  double rate = 1;
  bool operator==(const Thermostat&) const = default;
};

/// A wall is thermal if it has a temperature, and vibrates if it has an amplitude and a frequency. It cannot do both.
struct Wall {
  double temperature = 0;
  /// It lies at `amplitude` sin(2 pi `frequency` t) along its axis from its place.
  double amplitude = 0;
  double frequency = 0;
  bool operator==(const Wall&) const = default;
};

struct Conditions {
  Collisions collisions;
  Thermostat thermostat;
  /// In the order x-, x+, y-, y+, z-, z+.
  std::array<Wall, 6> walls{};
  bool operator==(const Conditions&) const = default;
};

/// Every radius becomes r (1 + `rate` t), at a held temperature, until the first of the ends that are given.
struct Growth {
  double rate = 0;
  std::optional<double> duration;
  std::optional<double> packing_fraction;
  std::optional<double> compressibility;
};

}  // namespace carom
