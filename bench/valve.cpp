// Times the typed relief valve beside Boost.Odeint. docs/benchmarks.md has the method and the figures.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <vector>

#include "carom/run/run.hpp"
#include "ensemble/sampling.hpp"
#include "results/hdf5/hdf5.hpp"
#include "valve_odeint.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

constexpr int timed_swings = 1056;
/// Many flows give chaos, so the error is measured after fewer swings.
constexpr int checked_swings = 32;
constexpr std::size_t checked_members = 256;

Spacing flows(std::size_t members) { return {0.2, 10, members}; }

/// These two return the time at which each member ends.
std::vector<double> ends_by_carom(double tolerance, std::size_t members, int swings) {
  const Scenario valve = Scenario::load("relief-valve")
                             .with("t_end", "1e9")
                             .with("tolerance", fmt::to_string(tolerance))
                             .with("state", "{ x = 0.2, v = 0, p = 0, peak = 0, swings = 0 }")
                             .with("transition.close.if", fmt::format("abs(v) < {}", closing_speed))
                             .with("transition.turn.do.swings", "swings + 1")
                             .with("transition.4", fmt::format(R"({{ name = "end", becomes = "v < 0", stop = true,)"
                                                               R"( if = "swings >= {} || abs(p - x - 10) < {}" }})",
                                                               swings, steady_acceleration))
                             .with("ensemble.grid.q", fmt::format("{{ from = 0.2, to = 10, count = {} }}", members));
  const std::filesystem::path output = std::filesystem::temp_directory_path() / fmt::format("carom-{}.h5", getpid());
  run(valve, {.output = output, .force = true, .execution = {.threads = 1}});
  std::vector<double> ends(members);
  {
    const hdf5::Lock lock;
    const hdf5::Handle file = hdf5::open_file(output.string());
    hdf5::read_flat(hdf5::open(file, "end_first_time"), H5T_NATIVE_DOUBLE, ends.data(), 0, members);
  }
  std::filesystem::remove(output);
  return ends;
}

template <Stepper Chosen>
std::vector<double> ends_by_odeint(double tolerance, std::size_t members, int swings) {
  std::vector<double> ends(members);
  for (std::size_t member = 0; member < members; ++member) {
    ends[member] = valve_by_odeint(Chosen, tolerance, flows(members).at(member), swings);
  }
  return ends;
}

/// The argument is the number of digits in the tolerance.
void valve(benchmark::State& state, std::vector<double> (*ends_by)(double, std::size_t, int), std::size_t members) {
  const double tolerance = std::pow(10.0, -static_cast<double>(state.range(0)));
  while (state.KeepRunning()) benchmark::DoNotOptimize(ends_by(tolerance, members, timed_swings));
  state.counters["members"] = {static_cast<double>(members), benchmark::Counter::kIsRate};

  std::vector<double> errors = ends_by(tolerance, checked_members, checked_swings);
  const std::vector<double> reference = ends_by_odeint<Stepper::fehlberg>(1e-15, checked_members, checked_swings);
  for (std::size_t member = 0; member < errors.size(); ++member) {
    errors[member] = std::isnan(errors[member]) ? HUGE_VAL : std::abs(errors[member] - reference[member]);
  }
  std::ranges::sort(errors);
  state.counters["error"] = errors[errors.size() / 2];
}

BENCHMARK_CAPTURE(valve, carom, ends_by_carom, 4096)->ArgName("digits")->DenseRange(8, 13)->Apply(once);
BENCHMARK_CAPTURE(valve, cash_karp, ends_by_odeint<Stepper::cash_karp>, 256)->ArgName("digits")->Arg(10)->Apply(once);
BENCHMARK_CAPTURE(valve, fehlberg, ends_by_odeint<Stepper::fehlberg>, 256)
    ->ArgName("digits")
    ->DenseRange(9, 11)
    ->Apply(once);

}  // namespace
}  // namespace carom::bench
