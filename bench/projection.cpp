// Projects the speed-up on many cores from the time that each task takes on one core. The projection ignores memory
// bandwidth.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "particles/measure/sums.hpp"
#include "particles/protocol/epoch_driver.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

/// Claims to have many cores, so that the engine divides its work for them, but runs every task on the calling thread.
/// Each task's time is added to the simulated core that would be free first.
class SimulatedCores final : public Workers {
 public:
  /// Times in seconds, summed over the parallel phases.
  struct Timings {
    /// The time of all tasks together.
    double tasks = 0;
    /// The time until the last core would have finished each phase.
    double spans = 0;
    int phases = 0;
  };

  SimulatedCores(int cores, Timings& timings) : cores_(cores), timings_(timings) {}

  [[nodiscard]] int count() const override { return cores_; }

  void run(std::size_t tasks, const Task& task) override {
    std::vector<double> busy(static_cast<std::size_t>(cores_));
    for (std::size_t index = 0; index < tasks; ++index) {
      const auto core = std::ranges::min_element(busy);
      const Stopwatch watch;
      task(index, static_cast<int>(core - busy.begin()));
      const double seconds = watch.seconds();
      *core += seconds;
      timings_.tasks += seconds;
    }
    timings_.spans += std::ranges::max(busy);
    ++timings_.phases;
  }

 private:
  int cores_;
  Timings& timings_;
};

void projection(benchmark::State& state, const std::string& name) {
  // This allows for waking the cores at the start of a phase, and for the barrier at its end.
  constexpr double seconds_each_phase = 20e-6;

  const Workload workload = workload_named("fluid/" + name);
  SimulatedCores::Timings timings;
  EpochDriver driver(make_state(workload.system()), Engine::tiled,
                     std::make_unique<SimulatedCores>(static_cast<int>(state.range(0)), timings));
  driver.advance_to(workload.warm_up);
  timings = {};
  const std::int64_t before = driver.state().tally.collisions;
  const Stopwatch watch;
  while (state.KeepRunning()) {
    // A run's pressure gauge takes such sums at most this often.
    constexpr int samples = 4;
    for (int sample = 0; sample < samples; ++sample) {
      driver.advance_to(driver.time() + workload.duration / samples);
      benchmark::DoNotOptimize(sum_particles(driver.state(), driver.workers()));
    }
  }
  const double seconds = watch.seconds();
  const double serial = seconds - timings.tasks;
  const auto collisions = static_cast<double>(driver.state().tally.collisions - before);
  state.counters["collisions"] = {collisions, benchmark::Counter::kIsRate};
  state.counters["task_seconds"] = timings.tasks;
  state.counters["span_seconds"] = timings.spans;
  state.counters["serial_seconds"] = serial;
  state.counters["phases"] = timings.phases;
  state.counters["projected_speed_up"] = seconds / (serial + timings.spans + timings.phases * seconds_each_phase);
}

void add_projection(const std::string& name, int cores) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it.
  benchmark::RegisterBenchmark(("projection/" + name).c_str(), projection, name)
      ->ArgName("cores")
      ->Arg(cores)
      ->Apply(once);
}

[[maybe_unused]] const bool are_registered = [] {
  for (const char* name : {"spheres_49/1e6", "spheres_30/1e6", "disks_70/1e6"}) add_projection(name, 16);
  for (const char* name : {"spheres_49/1e7", "disks_70/1e7"}) add_projection(name, 64);
  return true;
}();

}  // namespace
}  // namespace carom::bench
