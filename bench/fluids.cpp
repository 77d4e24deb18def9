// Particle systems, through the public interface. docs/benchmarks.md has the method and the figures.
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

/// A scenario of 10^5 particles that is not an even fluid.
void uneven(benchmark::State& state, const std::string& toml, const carom::Growth& growth, double warm_up,
            double duration) {
  carom::Simulation simulation(carom::Scenario::parse("t_end = 0\n" + toml).particle_system(),
                               {.threads = static_cast<int>(state.range(0))});
  simulation.grow(growth);
  simulation.advance_to(warm_up);
  const auto events = [&] { return simulation.collisions() + simulation.observables().wall_collisions; };
  const std::int64_t before = events();
  while (state.KeepRunning()) simulation.advance_to(simulation.time() + duration);
  state.counters["collisions"] = {static_cast<double>(events() - before), benchmark::Counter::kIsRate};
  state.SetLabel(fmt::format("{:016x}", simulation.state_hash()));
}

/// Balls that do not meet each other, among a square array of pegs of the same density.
void pegs(benchmark::State& state) {
  const std::string toml = fmt::format(R"(box.size = [{0}, {0}]
      species = {{ count = 8, radius = 0.05, speed = 1 }}
      collisions.contact = [[0, 0, 0]]
      obstacle = {{ shape = "ball", center = [0.5, 0.5], radius = 0.3, repeat = {{ count = [{0}, {0}], step = [1, 1] }} }})",
                                       state.range(1));
  uneven(state, toml, {}, 0, 1e5);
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

BENCHMARK_CAPTURE(uneven, sediment,
                  R"(box = { size = [100, 100, 30], boundary = ["periodic", "periodic", "walls"], gravity = [0, 0, -1] }
    species = { count = 1e5, region = { from = [0, 0, 0], to = [100, 100, 13] } }
    thermostat.rate = 0.3)",
                  {}, 4, 2)
    ->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(uneven, cooling, "box.packing_fraction = 0.25\nspecies.count = 1e5\ncollisions.restitution = 0.7", {},
                  500, 500)
    ->Apply(once_on_each_thread_count);
BENCHMARK_CAPTURE(uneven, growth, "box = { dimensions = 3, packing_fraction = 0.45 }\nspecies.count = 1e5",
                  {.rate = 0.02, .duration = 10}, 1, 2.5)
    ->Apply(once_on_each_thread_count);
BENCHMARK(pegs)
    ->ArgNames({"threads", "side"})
    ->Args({1, 3})
    ->Args({1, 100})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
