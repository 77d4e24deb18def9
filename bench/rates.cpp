// Measures collisions per second through the public interface. docs/benchmarks.md has the method and the figures.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <string>

#include "carom/run/run.hpp"
#include "carom/scenario/scenario.hpp"
#include "core/stopwatch.hpp"
#include "core/vector_math.hpp"
#include "support/meshes.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

int threads_of(const benchmark::State& state) { return static_cast<int>(state.range(0)); }

void measure_rate(benchmark::State& state, const Workload& workload, Engine engine) {
  Simulation simulation(workload.system(), {.threads = threads_of(state)});
  if (workload.growth.rate != 0) simulation.grow(workload.growth);
  simulation.advance_to(workload.warm_up);
  // The reference scheduler could take hours. So it starts from a system that the tiled one has warmed up, and runs for
  // only a few seconds.
  const double most_seconds = engine == Engine::reference ? 5 : never;
  if (engine == Engine::reference) {
    simulation = Simulation(simulation.save(), {.engine = engine, .threads = 1});
    simulation.advance_to(std::nextafter(workload.warm_up, never));
  }
  const Observables before = simulation.observables();
  while (state.KeepRunning()) {
    const Stopwatch watch;
    simulation.advance_to(simulation.time() + workload.duration, [&] { return watch.seconds() < most_seconds; });
  }

  const auto collisions = static_cast<double>(simulation.collisions() - before.collisions);
  state.counters["collisions"] = {collisions, benchmark::Counter::kIsRate};
  if (const std::int64_t steps = simulation.observables().step_events - before.step_events; steps > 0)
    state.counters["events"] = {collisions + static_cast<double>(steps), benchmark::Counter::kIsRate};
  state.counters["particles"] = static_cast<double>(simulation.size());
  state.counters["bytes_per_particle"] = peak_bytes() / static_cast<double>(simulation.size());
  state.SetLabel(fmt::format("{:016x}", simulation.state_hash()));
}

/// Times a whole run after its set-up. It writes a frame after every so many collisions per particle or, for zero, only
/// the first and the last.
void frames(benchmark::State& state) {
  const Workload workload = workload_named("fluid/spheres_49/1e6");
  const Scenario scenario =
      Scenario::parse(fmt::format("t_end = {}\noutput.frame_interval = {}\n{}", 40 * workload.free_time,
                                  static_cast<double>(state.range(1)) * workload.free_time, workload.toml));
  Progress last;
  const RunOptions options{.output = fmt::format("frames-{}.h5md", getpid()),
                           .execution = {.threads = threads_of(state)},
                           .on_progress = [&](const Progress& progress) { last = progress; }};
  while (state.KeepRunning()) run(scenario, options);
  std::filesystem::remove(options.output);
  state.counters["collisions"] = static_cast<double>(last.collisions) / last.seconds;
}

/// Times the set-up of a million disordered spheres, from the scenario's text until their first events have been
/// predicted.
void melted_start(benchmark::State& state) {
  const Workload start{.toml = R"(box = { dimensions = 3, packing_fraction = 0.49 }
                                  species = { count = 1e6, placement = "grow" })"};
  while (state.KeepRunning()) Simulation(start.system(), {.threads = threads_of(state)}).advance_to(1e-9);
}

/// Times balls that pass through each other, among square arrays of pegs of different sizes but the same density.
void pegs(benchmark::State& state) {
  const Workload workload{.toml = fmt::format(R"(box.size = [{0}, {0}]
      species = {{ count = 8, radius = 0.05, speed = 1 }}
      collisions.contact = [[0, 0, 0]]
      obstacle = {{ shape = "ball", center = [0.5, 0.5], radius = 0.3, repeat = {{ count = [{0}, {0}], step = [1, 1] }} }})",
                                              state.range(1))};
  Simulation simulation(workload.system(), {.threads = threads_of(state)});
  while (state.KeepRunning()) simulation.advance_to(simulation.time() + 1e5);
  state.counters["hits"] = {static_cast<double>(simulation.observables().wall_collisions), benchmark::Counter::kIsRate};
}

/// Times a gas in a round vessel of 12 `cuts`^2 triangles or, for no cuts, in the exact sphere.
void vessel(benchmark::State& state) {
  const Workload workload{.toml = fmt::format(R"(box = {{ size = [26, 26, 26], boundary = "walls" }}
      species = {{ count = {}, region = {{ center = [13, 13, 13], radius = 10 }} }}
      obstacle = {{ shape = "ball", center = [13, 13, 13], radius = 12, inside = true }})",
                                              state.range(0))};
  ParticleSystem system = workload.system();
  if (const auto cuts = static_cast<int>(state.range(1)); cuts > 0)
    system.obstacles = {test::sphere_mesh({13, 13, 13}, 12, Mesh::Side::inside, cuts)};
  Simulation simulation(system, {.threads = 1});
  simulation.advance_to(20);
  const auto events = [&] { return simulation.collisions() + simulation.observables().wall_collisions; };
  const std::int64_t before = events();
  while (state.KeepRunning()) {
    for (double stretch = 1; events() - before < 300'000; stretch *= 1.2)
      simulation.advance_to(simulation.time() + stretch);
  }
  state.counters["events"] = {static_cast<double>(events() - before), benchmark::Counter::kIsRate};
}

void add_rate(const std::string& name, const Workload& workload, Engine engine, int most_threads) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
  benchmark::RegisterBenchmark(name.c_str(), measure_rate, workload, engine)
      ->ArgName("threads")
      ->DenseRange(1, most_threads)
      ->Apply(once);
}

[[maybe_unused]] const bool rates_are_registered = [] {
  for (const Workload& workload : all_workloads()) add_rate(workload.name, workload, Engine::tiled, 2);
  for (const Workload& workload : uneven_systems()) {
    // At a size ratio of 20, all small balls share a few of the reference scheduler's cells, and its first predictions
    // alone take many minutes.
    if (workload.name != "ratio_20") add_rate("reference/" + workload.name, workload, Engine::reference, 1);
  }
  return true;
}();

BENCHMARK(frames)->ArgNames({"threads", "every"})->ArgsProduct({{1, 2}, {0, 10}})->Apply(once);
BENCHMARK(melted_start)->ArgName("threads")->Arg(2)->Apply(once);
BENCHMARK(pegs)->ArgNames({"threads", "side"})->Args({1, 3})->Args({1, 100})->Apply(once);
BENCHMARK(vessel)->ArgNames({"balls", "cuts"})->ArgsProduct({{1, 2000}, {0, 3, 30, 300}})->Apply(once);

}  // namespace
}  // namespace carom::bench
