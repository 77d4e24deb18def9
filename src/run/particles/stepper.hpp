#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "run/particles/particle_summary.hpp"
#include "run/particles/staged_run.hpp"
#include "scenario/document.hpp"
#include "scenario/particles/particle_scenario.hpp"

namespace carom {

/// Reads a scenario of one particle system, in which `t_end` may be missing. `arrays`, unless null, are moved from, and
/// take the place of `start.file`. Throws InputError.
ParticleScenario read_for_stepping(const Scenario::Document& document, StartFile* arrays = nullptr);

/// A scenario's particles, for a front end that moves them on as it pleases, such as Python's Simulation or `carom
/// live`. It is a StagedRun with no observers and no end, so it has the bits of a run, and writes and analyses nothing.
/// What it adds is that the particles can be replaced while the clock and the counts go on.
class Stepper {
 public:
  /// Places the particles, and enters the first stage. Throws InputError.
  Stepper(ParticleScenario scenario, const Execution& execution);

  /// The engine's own clock and counts begin again at each set_particles().
  [[nodiscard]] ParticleEngine& simulation() { return run_.engine(); }
  [[nodiscard]] const ParticleEngine& simulation() const { return run_.engine(); }

  [[nodiscard]] double time() const { return run_.time(); }
  [[nodiscard]] std::int64_t collisions() const { return earlier_.collisions + simulation().collisions(); }
  [[nodiscard]] const std::vector<std::string>& species_names() const { return species_names_; }

  /// Its times and counts are those since the very start.
  [[nodiscard]] ParticleSummary summary() const;

  /// Calls `proceed` after each step, and returns early if that returns false. Returns whether `time` has been reached.
  bool advance_to(double time, const std::function<bool()>& proceed);

  /// Goes on from other positions, radii or masses. The spins stay as they are, unless `angular_velocities` are given,
  /// and every sleeper wakes. The particles keep their ids. If it throws InputError, nothing has changed.
  void set_particles(std::vector<Particle> particles, std::vector<Vec3> angular_velocities = {});

 private:
  ParticleEngine place(StartRecipe recipe);

  std::vector<std::string> species_names_;
  Execution execution_;
  /// Each contact's distance, as a share of the sum of the two mean radii.
  std::vector<Contact> relative_contacts_;
  std::uint64_t seed_ = 1;
  StartReport start_report_;
  StagedRun run_;
  /// The counts of collisions, absorptions and insertions in the engines that set_particles() has replaced.
  Observables earlier_;
};

}  // namespace carom
