// Times ensembles through run(), including the writing of the result. docs/benchmarks.md has the method and the
// figures.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "carom/run/run.hpp"
#include "results/hdf5/hdf5.hpp"
#include "sweep_reference.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

Scenario scenario_of(const Ensemble& ensemble) {
  Scenario scenario = Scenario::load(ensemble.base);
  for (const auto& [key, value] : ensemble.settings) scenario = scenario.with(key, value);
  return scenario;
}

double pendulum_error(const Ensemble& sweep, const std::filesystem::path& output) {
  const std::vector<SweepRow> reference = read_sweep(REFERENCE);
  run(scenario_of(sweep).with(sweep.settings.front().first + ".count", std::to_string(reference.size())),
      {.output = output, .force = true});
  const hdf5::Lock lock;
  const hdf5::Handle file = hdf5::open_file(output.string());
  std::vector<SweepRow> found;
  for (hsize_t row = 0; row < reference.size(); ++row) {
    const auto read = [&](const char* name) { return hdf5::read_number<double>(hdf5::open(file, name), row); };
    found.push_back(
        {read(sweep.base == "pendulum" ? "alpha0" : "state.alpha"), read("alpha"), read("omega"), read("event_count")});
  }
  return sweep_error(found, reference);
}

void measure_members(benchmark::State& state, const Ensemble& ensemble) {
  const Scenario scenario = scenario_of(ensemble);
  Progress last;
  const RunOptions options{.output = std::filesystem::temp_directory_path() / fmt::format("carom-{}.h5", getpid()),
                           .force = true,
                           .execution = {.threads = static_cast<int>(state.range(0))},
                           .on_progress = [&](const Progress& progress) { last = progress; }};
  while (state.KeepRunning()) run(scenario, options);
  state.counters["members"] = {static_cast<double>(last.members), benchmark::Counter::kIsRate};
  if (ensemble.base.ends_with("pendulum")) state.counters["error"] = pendulum_error(ensemble, options.output);
  std::filesystem::remove(options.output);
}

/// The time from a typed model's text to the finished result of one member that barely moves.
void typed_start(benchmark::State& state) {
  const RunOptions options{.output = std::filesystem::temp_directory_path() / fmt::format("carom-{}.h5", getpid()),
                           .force = true};
  while (state.KeepRunning()) run(Scenario::load("typed-pendulum").with("t_end", "1e-9"), options);
  std::filesystem::remove(options.output);
}
BENCHMARK(typed_start)->Apply(once);

[[maybe_unused]] const bool ensembles_are_registered = [] {
  for (const Ensemble& ensemble : ensembles()) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
    benchmark::RegisterBenchmark(ensemble.name.c_str(), measure_members, ensemble)
        ->ArgName("threads")
        ->DenseRange(1, 2)
        ->Apply(once);
  }
  return true;
}();

}  // namespace
}  // namespace carom::bench
