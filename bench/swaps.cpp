// Measures how much sooner swaps relax a dense mixture than motion alone. docs/benchmarks.md has the figures.
#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

/// F_s(k, t) since the `earlier` state, along the three axes, at k = 2 pi over the mean diameter of 1.
double self_scattering(const std::vector<Particle>& earlier, const Simulation& simulation) {
  const std::vector<Particle> now = simulation.particles();
  double sum = 0;
  for (std::size_t id = 0; id < now.size(); ++id) {
    for (int axis = 0; axis < 3; ++axis) {
      const double periods = now[id].image[axis] - earlier[id].image[axis];
      const double moved = now[id].position[axis] - earlier[id].position[axis] + periods * simulation.box().size[axis];
      sum += std::cos(2 * std::numbers::pi * moved);
    }
  }
  return sum / (3.0 * static_cast<double>(now.size()));
}

/// The sums of the simulated time and of the computer's time that F_s has taken to fall to some level.
struct Decay {
  const char* name;
  double level;
  double time = 0;
  double seconds = 0;
};

void relax(Simulation& simulation, std::span<Decay> decays) {
  const std::vector<Particle> earlier = simulation.particles();
  const double start = simulation.time();
  const Stopwatch watch;
  for (Decay& decay : decays) {
    while (self_scattering(earlier, simulation) > decay.level)
      simulation.advance_to(simulation.time() + 0.5 + 0.02 * (simulation.time() - start));
    decay.time += simulation.time() - start;
    decay.seconds += watch.seconds();
  }
}

/// Brings the mixture to equilibrium with swaps, and then times some relaxations in a row, with or without them.
/// F_s has a long tail without swaps, so it is followed beyond the usual 1/e.
void swap_relaxation(benchmark::State& state) {
  const Workload mixture{.toml = R"(box = { dimensions = 3, packing_fraction = 0.6 }
                                    species = { count = 1000, radius.power_law = [0.36, 0.81, -3] }
                                    swap = {})"};
  Simulation simulation(mixture.system(), {.threads = 1});
  simulation.advance_to(300);
  Conditions conditions = simulation.conditions();
  const bool swaps = state.range(0) != 0;
  if (!swaps) conditions.swap_rate = 0;
  simulation.set_conditions(conditions);

  const int rounds = swaps ? 15 : 3;
  std::array<Decay, 2> decays{{{"relaxation", 1 / std::numbers::e}, {"decorrelation", 0.1}}};
  while (state.KeepRunning()) {
    for (int round = 0; round < rounds; ++round) relax(simulation, decays);
  }
  for (const Decay& decay : decays) {
    state.counters[std::string(decay.name) + "_time"] = decay.time / rounds;
    state.counters[std::string(decay.name) + "_seconds"] = decay.seconds / rounds;
  }
}

BENCHMARK(swap_relaxation)->ArgName("swaps")->Arg(1)->Arg(0)->Apply(once);

}  // namespace
}  // namespace carom::bench
