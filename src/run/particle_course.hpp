#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "carom/particles/simulation.hpp"
#include "io/h5md_writer.hpp"
#include "run/report.hpp"
#include "scenario/particle_scenario.hpp"

namespace carom {

/// The peak for an even fluid, rounded up; see docs/benchmarks.md.
double particle_memory(const ParticleScenario& scenario);

/// Throws InputError, which begins with `place`, if that is not available.
void require_particle_memory(const ParticleScenario& scenario, const std::string& place);

double particle_output_size(const ParticleScenario& scenario);

/// One particle system from its start to its end, alone or as a member of an ensemble.
class ParticleCourse {
 public:
  /// Places the particles. Throws InputError.
  ParticleCourse(ParticleScenario scenario, const Execution& execution);
  ParticleCourse(const ParticleCourse&) = delete;
  ParticleCourse& operator=(const ParticleCourse&) = delete;
  ~ParticleCourse();

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  [[nodiscard]] const ParticleScenario& scenario() const { return scenario_; }

  /// Creates the result and commits its first frame. Without this, nothing is written. Throws hdf5::Error.
  void record_to(const std::filesystem::path& path);

  /// Calls `on_step` again and again, and returns the summary. Throws RunError, with the frames so far committed, or
  /// hdf5::Error.
  Json run(const std::function<void()>& on_step);

  /// By the wall clock, from `measure_from` on.
  [[nodiscard]] double collisions_per_second() const { return collisions_per_second_; }

 private:
  void run_frames(const std::function<bool()>& proceed);

  template <class Use>
  void with_writer(const Use& use) {
    if (!writer_) return;
    const hdf5::Lock lock;
    use(*writer_);
  }

  ParticleScenario scenario_;
  H5mdLayout layout_;
  Simulation simulation_;
  std::optional<H5mdWriter> writer_;
  double collisions_per_second_ = 0;
};

}  // namespace carom
