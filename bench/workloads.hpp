#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "carom/particles/simulation.hpp"

namespace carom::bench {

/// A particle system, and the stretch of its motion that is timed.
struct Workload {
  std::string name;
  /// A scenario without `t_end`.
  std::string toml;
  double warm_up;
  double duration;
  /// Begins at time zero, unless its rate is zero.
  Growth growth{};
  /// Between two collisions of one particle, roughly. Known for even fluids alone.
  double free_time = 0;

  [[nodiscard]] ParticleSystem system() const;
};

/// Even fluids, named like `spheres_49/1e6` by their packing fraction in percent and their size.
std::vector<Workload> fluids();

std::vector<Workload> uneven_systems();

/// One of either list.
Workload workload_named(const std::string& name);

/// A workload is long enough to be timed in one go, by the wall clock.
inline void once(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

}  // namespace carom::bench
