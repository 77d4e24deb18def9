#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "carom/core/vec3.hpp"

// Boltzmann's constant is 1. What is undefined for a system is empty.
namespace carom {

/// Figures at one instant.
struct Observables {
  double time = 0;
  double kinetic_energy = 0;
  /// Of the centres, above the walls that gravity pulls towards.
  double potential_energy = 0;
  Vec3 momentum{};
  /// Leaves out the centre of mass's motion along the axes where that is conserved, and its degrees of freedom.
  std::optional<double> temperature;
  /// The change in total energy since the start or the last imposed change, as a share of that energy. Empty where
  /// energy is not conserved.
  std::optional<double> energy_drift;
  /// Z at the end of the latest growth, over its last thousand collisions or more.
  std::optional<double> final_compressibility;
  /// Since the start.
  std::int64_t collisions = 0;
  /// Obstacles included.
  std::int64_t wall_collisions = 0;
  /// Those of both kinds that the collapse guard made more elastic than their restitution.
  std::int64_t guarded_collisions = 0;
};

/// A time average, with its standard error if the run can tell it.
struct Estimate {
  double mean = 0;
  std::optional<double> error;
};

/// Whether averages have errors, and why not.
enum class Steadiness : std::uint8_t {
  steady,
  /// The measured time is too short beside the time for which the system remembers its past.
  too_short,
  /// The system was still changing.
  drifting
};

/// Time averages over the last `duration`.
struct Averages {
  double duration = 0;
  /// How many whole blocks of time the errors come from.
  int blocks = 0;
  /// From the collisions' virial in a periodic box, and from the walls if there are any. Empty under gravity and
  /// with obstacles.
  std::optional<Estimate> pressure;
  /// Z = P V / (N T).
  std::optional<Estimate> compressibility;
  /// Averaged over the box. In two dimensions, the third row and column are zero.
  std::optional<std::array<std::array<Estimate, 3>, 3>> pressure_tensor;
  std::optional<Estimate> temperature;
  /// Between one particle's collisions, those with walls and obstacles included.
  std::optional<Estimate> mean_free_time;
  /// The force on all walls over their area.
  std::optional<Estimate> wall_pressure;
  /// For each wall, in the order x-, x+, y-, y+, z-, z+.
  std::array<std::optional<Estimate>, 6> pressure_by_wall;
  /// When measuring began, and how long a transient after that has been left out.
  double start = 0;
  double transient = 0;
  Steadiness steadiness = Steadiness::too_short;
};

}  // namespace carom
