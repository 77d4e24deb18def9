// Measures whether a steady flow takes more memory as it goes on. docs/benchmarks.md has the figures.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "carom/run/run.hpp"
#include "carom/scenario/scenario.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

/// Runs the built-in hopper, and then again for four times as long. The result is the ratio of the peaks of memory.
void hopper_memory(benchmark::State& state) {
  const RunOptions options{.output = std::filesystem::temp_directory_path() / fmt::format("carom-{}.h5md", getpid()),
                           .force = true};
  const auto peak_after = [&](int duration) {
    run(Scenario::load("hopper").with("t_end", std::to_string(duration)), options);
    return peak_bytes();
  };
  // The first run of a process has a lower peak than later ones, however long they are.
  peak_after(1000);
  while (state.KeepRunning()) {
    const double early = peak_after(1000);
    state.counters["memory_growth"] = peak_after(4000) / early;
  }
  std::filesystem::remove(options.output);
}

BENCHMARK(hopper_memory)->Apply(once);

}  // namespace
}  // namespace carom::bench
