// Even fluids of a million particles, through the public interface. docs/benchmarks.md has the method and the figures.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <string>

#include "carom/particles/simulation.hpp"
#include "carom/scenario/scenario.hpp"

namespace {

struct Fluid {
  /// Of a cubic or square box.
  std::string size;
  std::string cells;
  double packing_fraction;
  double warm_up;
  double duration;

  [[nodiscard]] carom::ParticleSystem system() const {
    const std::string toml = fmt::format("t_end = 0\nbox = {{ size = {}, packing_fraction = {} }}\nstart.cells = {}",
                                         size, packing_fraction, cells);
    return carom::Scenario::parse(toml).particle_system();
  }
};

Fluid spheres(double packing_fraction, double warm_up, double duration) {
  return {"[1, 1, 1]", "[63, 63, 63]", packing_fraction, warm_up, duration};
}

Fluid disks(double packing_fraction, double warm_up, double duration) {
  return {"[1, 1]", "[1000, 500]", packing_fraction, warm_up, duration};
}

/// Of the whole process, so it means something only if a single benchmark is run.
double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

void collide(benchmark::State& state, const Fluid& fluid) {
  carom::Simulation simulation(fluid.system(), {.threads = static_cast<int>(state.range(0))});
  simulation.advance_to(fluid.warm_up);
  const std::int64_t before = simulation.collisions();
  while (state.KeepRunning()) simulation.advance_to(simulation.time() + fluid.duration);

  state.counters["collisions"] = {static_cast<double>(simulation.collisions() - before), benchmark::Counter::kIsRate};
  state.counters["bytes_per_particle"] = peak_bytes() / static_cast<double>(simulation.size());
  state.SetLabel(fmt::format("{:016x}", simulation.state_hash()));
}

/// From the scenario's text until the first predictions have been made.
void set_up(benchmark::State& state, const Fluid& fluid) {
  while (state.KeepRunning()) {
    carom::Simulation simulation(fluid.system(), {.threads = static_cast<int>(state.range(0))});
    simulation.advance_to(1e-9);
  }
}

void once_on_each_thread_count(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("threads")->Arg(1)->Arg(2)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(collide, spheres_30, spheres(0.30, 0.5, 1.5))->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(collide, spheres_49, spheres(0.49, 0.2, 0.5))->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(collide, disks_70, disks(0.70, 0.3, 1.0))->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(set_up, spheres_30, spheres(0.30, 0, 0))->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(set_up, spheres_49, spheres(0.49, 0, 0))->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(set_up, disks_70, disks(0.70, 0, 0))->Apply(once_on_each_thread_count);

}  // namespace
