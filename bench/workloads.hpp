#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <utility>
#include <vector>

#include "carom/particles/simulation.hpp"

namespace carom::bench {

/// A particle system, and the stretch of its motion that is timed.
struct Workload {
  std::string name;
  /// A scenario without `t_end`.
  std::string toml;
  /// The simulated time before the timing begins, and the simulated time that is timed.
  double warm_up;
  double duration;
  /// A growth that begins at time zero. A rate of zero means none.
  Growth growth{};
  /// The rough mean free time of a particle. It is known only for the uniform fluids.
  double free_time = 0;

  [[nodiscard]] ParticleSystem system() const;
  /// The whole scenario, for the `carom` command. It stores no particles, and reports the speed after the warm-up.
  [[nodiscard]] std::string scenario() const;
};

/// A built-in scenario, with the settings that make an ensemble of it.
struct Ensemble {
  std::string name;
  std::string base;
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Uniform fluids, with names like `spheres_49/1e6` that give the packing fraction in percent and the number of
/// particles.
std::vector<Workload> fluids();

/// Systems whose density, temperature or particle sizes are far from uniform.
std::vector<Workload> uneven_systems();

/// Systems that are too small, too dilute or too unequal for the methods that suit a large dense fluid.
std::vector<Workload> corners();

/// Spheres at a packing fraction of 0.3 with each kind of contact, and beds that are poured and go to sleep.
std::vector<Workload> grains();

/// Sheared spheres beside unsheared ones, a piston, and a sink with a source.
std::vector<Workload> flows();

/// The square-well liquid of the validation page, and a melt of chains.
std::vector<Workload> sticky_systems();

/// Ensembles of a few balls, and sweeps of the hybrid models.
std::vector<Ensemble> ensembles();

/// All of the lists of workloads, each with the name of its list in front, as in `corner/disks_63`.
std::vector<Workload> all_workloads();

/// Finds a workload by its name in that list, or throws std::invalid_argument.
Workload workload_named(const std::string& name);

/// The peak memory of the whole process, which is meaningful only if a single benchmark is run.
double peak_bytes();

/// Times a single iteration by the wall clock, since every workload is long enough for that.
inline void once(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

}  // namespace carom::bench
