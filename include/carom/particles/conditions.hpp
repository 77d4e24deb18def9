#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "carom/core/vec3.hpp"
#include "carom/particles/material.hpp"
#include "carom/particles/obstacle.hpp"

// The settings of a particle system that may change during a run. docs/physics.md has the rules that they enter.
namespace carom {

/// Lets balls that have come to rest under gravity stand still, so that they cost no events. An empty threshold is
/// chosen from gravity and the smallest diameter.
struct Sleep {
  /// A ball falls asleep once it has stayed within `speed` x `time` of one place for that `time`, if it is held up by
  /// surfaces or by other such balls.
  std::optional<double> speed;
  std::optional<double> time;
  /// A sleeper wakes if a hit would make it faster than this. Softer hits bounce off it as off an obstacle.
  std::optional<double> wake_speed;
  bool operator==(const Sleep&) const = default;
};

/// How much energy collisions take. Inelastic balls can collide infinitely often in a finite time (inelastic collapse),
/// so a collapse guard makes the slowest collisions, or those in quickest succession, more elastic.
struct Collisions {
  /// The coefficient of restitution of a pair: the share of their normal speed that they keep, from 0 to 1.
  double restitution = 1;
  /// The coefficient of restitution at walls and obstacles.
  double wall_restitution = 1;
  /// If this is given, the collapse guard goes by time instead of speed: a collision is elastic if it comes this soon
  /// after either partner's last event (the TC model of Luding and McNamara). Zero turns the guard off.
  std::optional<double> collapse_time;
  /// The collapse guard's speed: partners that meet at the normal speed g part at max(restitution g, min(g,
  /// elastic_speed)). Zero turns the guard off. If this is empty, the speed follows the system's own speeds and
  /// gravity.
  std::optional<double> elastic_speed;

  /// Coulomb's coefficient, which limits the tangential impulse to so many times the normal one. If it is empty, there
  /// is no limit.
  std::optional<double> friction;
  /// The share of their slip that two surfaces reverse, as far as the friction allows: -1 is smooth, 0 ends the slip,
  /// and 1 is perfectly rough. If it is empty, it is 0 where there is a friction, and otherwise -1.
  std::optional<double> tangential_restitution;
  /// If this is given, it replaces `restitution`.
  std::optional<Viscoelastic> viscoelastic;
  /// The speed Delta of the model of that name: a pair that meets at the normal speed g parts at e g + 2 Delta.
  double extra_speed = 0;
  /// These three hold at walls and obstacles.
  std::optional<double> wall_friction;
  std::optional<double> wall_tangential_restitution;
  std::optional<Viscoelastic> wall_viscoelastic;
  /// If this is empty, no ball ever sleeps.
  std::optional<Sleep> sleep;
  /// The potential between all pairs that are not bonded. Its steps are elastic and smooth, whatever the cores are.
  std::vector<Step> steps;
  bool operator==(const Collisions&) const = default;
};

/// A heat bath that acts on all particles, wherever they are.
struct Thermostat {
  enum class Kind : std::uint8_t {
    none,
    /// Each particle gets a new Maxwellian velocity at random times, on average `rate` times per unit of time.
    andersen,
    /// All velocities are scaled to the temperature: at once, and then `rate` times per unit of time.
    rescale,
    /// Frequent small kicks give each particle the friction coefficient `rate`, and the noise that goes with it.
    langevin
  };
  Kind kind = Kind::none;
  double temperature = 1;
  double rate = 1;
  bool operator==(const Thermostat&) const = default;
};

/// How one wall of the box drives the particles. A wall is thermal if it has a temperature, and vibrates if it has an
/// amplitude and a frequency. It cannot do both. It moves along its axis in at most one way: by vibrating, by its
/// velocity, or under a pressure. By default it is at rest and only reflects.
struct Wall {
  double temperature = 0;
  /// The wall is displaced from its rest position by `amplitude` sin(2 pi `frequency` t), along its axis.
  double amplitude = 0;
  double frequency = 0;
  /// The part along the wall's axis moves the wall. The rest slides its surface, which balls feel only if the wall is
  /// rough or thermal.
  Vec3 velocity{};
  /// If this is above zero, the wall moves until the balls press on it so hard, on average.
  double pressure = 0;
  /// Whether a ball that touches the wall leaves the system.
  bool absorbs = false;
  bool operator==(const Wall&) const = default;
};

/// Adds balls of one species to the system, at random free places within a region.
struct ParticleSource {
  /// Only a source that recycles may have this for its species.
  static constexpr std::int32_t every_species = -1;

  std::int32_t species = 0;
  /// The lowest and the highest corner of the region. New balls lie wholly inside it.
  Vec3 from{};
  Vec3 to{};
  /// Whether the region is the disk or sphere that fits into that cube.
  bool is_round = false;
  /// The number of new balls in a unit of time. It must be zero for a source that recycles.
  double rate = 0;
  /// Whether the balls of its species that are absorbed come back here, with their own ids, radii and masses.
  bool recycles = false;
  /// Each new ball gets one of these radii, at random.
  std::vector<double> radii{0.5};
  double mass = 1;
  /// If this is given, a new ball's mass is its volume times this, and `mass` is ignored.
  std::optional<double> density;
  /// A ball enters with this velocity, plus a Maxwellian one of the temperature, plus one of the speed in a random
  /// direction.
  Vec3 velocity{};
  double temperature = 0;
  double speed = 0;
  bool operator==(const ParticleSource&) const = default;
};

/// Everything that damps or drives a system, apart from gravity. Simulation::set_conditions() replaces it as a whole.
struct Conditions {
  Collisions collisions;
  Thermostat thermostat;
  /// The walls are in the order x-, x+, y-, y+, z-, z+.
  std::array<Wall, 6> walls{};
  Materials materials;
  /// Between collisions, all velocities and spins decay at this rate. It must be zero under gravity.
  double drag = 0;
  /// Lees-Edwards shear: the periodic image one box up along y slides along x, at this rate times the box's height.
  /// The flow that it drives has the velocity `shear_rate` (y - height / 2) along x. Both axes must be periodic.
  double shear_rate = 0;
  /// The obstacles that do anything but reflect every ball. None may be listed twice.
  std::vector<ObstacleRole> obstacles;
  std::vector<ParticleSource> sources;
  /// Swap Monte Carlo: so many attempts to exchange the radii of two particles, for each particle and unit of time.
  /// The species, the mass and the spin go with the radius.
  double swap_rate = 0;
  bool operator==(const Conditions&) const = default;
};

/// Lubachevsky-Stillinger compression. Every radius r becomes r (1 + `rate` t), where t is the time since the growth
/// began, while the temperature is held. The growth ends as soon as it reaches one of the limits that are given.
struct Growth {
  double rate = 0;
  std::optional<double> duration;
  std::optional<double> packing_fraction;
  /// A limit on the compressibility factor Z = P V / (N T), which diverges at jamming.
  std::optional<double> compressibility;
};

}  // namespace carom
