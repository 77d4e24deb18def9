#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "carom/core/vec3.hpp"

// What can be measured on a particle system. Boltzmann's constant is 1, so a temperature is an energy. A quantity that
// is undefined for the system is an empty optional.
namespace carom {

/// The quantities that have a value at one instant. The pressure has none, because hard particles exchange momentum
/// only in collisions; it is in Averages.
struct Observables {
  double time = 0;
  /// The kinetic energy of translation. Under shear, this and all the rest are taken about the flow.
  double kinetic_energy = 0;
  /// The energy of all pairs in wells and steps, plus that of gravity. The height of each centre is measured from the
  /// sides that gravity pulls towards, and along a periodic axis it is that of the unwrapped position.
  double potential_energy = 0;
  Vec3 momentum{};
  /// The kinetic temperature. Along the axes where momentum is conserved, it leaves out the motion of the centre of
  /// mass and that degree of freedom.
  std::optional<double> temperature;
  /// The relative change in the total energy since the start or the last imposed change. It is empty where energy is
  /// not conserved.
  std::optional<double> energy_drift;
  /// The compressibility factor Z at the end of the latest growth, measured over its last thousand collisions or more.
  std::optional<double> final_compressibility;
  /// The number of collisions between the hard cores of a pair since the start.
  std::int64_t collisions = 0;
  /// The number of collisions with walls and obstacles since the start.
  std::int64_t wall_collisions = 0;
  /// How many collisions of either kind the collapse guard made more elastic than their restitution.
  std::int64_t guarded_collisions = 0;
  double rotational_energy = 0;
  /// Twice the rotational energy over its degrees of freedom, of which a disk has one and a sphere three. It is empty
  /// in a system that has never had friction or spin.
  std::optional<double> rotational_temperature;
  /// How many particles are asleep.
  std::int64_t sleeping = 0;
  /// How many particles sinks have absorbed since the start, and how many sources have added or brought back.
  std::int64_t absorbed = 0;
  std::int64_t inserted = 0;
  /// How often a pair has crossed a step, or bounced off a step or a bond, since the start.
  std::int64_t step_events = 0;
  /// The energy of the pairs in wells and steps, for each particle. It is empty if the conditions have no steps.
  std::optional<double> pair_energy;
  /// The share of the attempts to swap two unlike particles that have succeeded, under the latest conditions that had
  /// swaps.
  std::optional<double> swap_acceptance;

  [[nodiscard]] double total_energy() const { return kinetic_energy + potential_energy + rotational_energy; }
};

/// A time average and its standard error. The error is empty if the run cannot tell it; Averages::steadiness says why.
struct Estimate {
  double mean = 0;
  std::optional<double> error;
};

/// Whether a run was steady for long enough to give its averages errors, and if not, why.
enum class Steadiness : std::uint8_t {
  steady,
  /// The measured time is too short compared with the system's correlation time.
  too_short,
  /// The system was still changing.
  drifting
};

/// Time averages over the last `duration` of a simulation. The measured time is cut into blocks, and the errors come
/// from the scatter and the correlations of the block averages. Sleepers pass no force on, so all pressures and forces
/// are empty if a ball has slept in that time.
struct Averages {
  double duration = 0;
  /// The number of whole blocks that the errors come from.
  int blocks = 0;
  /// The pressure comes from the virial of the collisions in a periodic box, and from the force on the walls if there
  /// are any. It is empty under gravity and with obstacles.
  std::optional<Estimate> pressure;
  /// The compressibility factor Z = P V / (N T).
  std::optional<Estimate> compressibility;
  /// The pressure tensor, averaged over the box: the flux along the column's axis of the momentum along the row's. Only
  /// friction makes it asymmetric. In two dimensions, the third row and column are zero.
  std::optional<std::array<std::array<Estimate, 3>, 3>> pressure_tensor;
  std::optional<Estimate> temperature;
  /// The mean time between two collisions of one particle, including those with walls and obstacles.
  std::optional<Estimate> mean_free_time;
  /// The force on all walls together, divided by their area. It is empty if obstacles keep every ball from the walls.
  std::optional<Estimate> wall_pressure;
  /// The pressure on each wall, in the order x-, x+, y-, y+, z-, z+.
  std::array<std::optional<Estimate>, 6> pressure_by_wall;
  /// The time at which measuring began, and the length of the transient after it that the averages leave out.
  double start = 0;
  double transient = 0;
  Steadiness steadiness = Steadiness::too_short;
  /// The energy that each wall gives to the balls for each unit of time, as heat or as work.
  std::array<std::optional<Estimate>, 6> heat_by_wall;
  /// The force of the balls on each obstacle, by axis. It is empty if there are more than 4096 obstacles.
  std::vector<std::array<Estimate, 3>> force_by_obstacle;
  /// Minus the tensor's component xy, over the shear rate. It is empty without shear.
  std::optional<Estimate> shear_viscosity;
  /// How many particles are absorbed in a unit of time. It is empty without sinks.
  std::optional<Estimate> absorption_rate;
  /// The energy of the pairs in wells and steps, for each particle. It is empty if the conditions have no steps.
  std::optional<Estimate> pair_energy;
};

}  // namespace carom
