// Measures what the analyses cost beside the collisions. docs/benchmarks.md has the method and the figures.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "run/particles/particle_run.hpp"
#include "scenario/document.hpp"
#include "scenario/model_keys.hpp"
#include "workloads.hpp"

namespace carom::bench {
namespace {

ParticleScenario scenario_of(const Workload& workload, const std::string& more) {
  const Scenario scenario = Scenario::parse(fmt::format("{}\n{}", more, workload.toml));
  return read_particle_scenario(scenario.document().root, {}, Defaults::current);
}

/// Times one sample of every analysis of snapshots, with its default keys, in collisions a particle. Samples and
/// collisions take turns, so each sample finds the caches as it would in a run. The time includes reading the
/// particles.
void measure_samples(benchmark::State& state, const Workload& workload) {
  std::string analyses = "t_end = 100\nmeasure_from = 0\n";
  for (const char* name : {"rdf", "speeds", "profile", "structure_factor", "order", "field", "clusters"})
    analyses += fmt::format("analysis.{} = {{}}\n", name);
  const ParticleScenario scenario = scenario_of(workload, analyses);
  ParticleEngine engine(make_start(scenario.start.recipe), {.threads = static_cast<int>(state.range(0))});
  engine.advance_to(workload.warm_up);
  std::vector<Particle> particles(engine.size());
  const auto read = [&] {
    engine.read(0, particles);
    return std::span<const Particle>(particles);
  };
  const auto count = static_cast<double>(engine.size());
  const int rounds = engine.size() < 500'000 ? 10 : 3;
  const std::int64_t before = engine.collisions();
  double running = 0;
  std::vector<double> sampling(scenario.analyses.size());
  while (state.KeepRunning()) {
    for (std::size_t index = 0; index < rounds * sampling.size(); ++index) {
      const Stopwatch run;
      engine.advance_to(engine.time() + workload.free_time);
      running += run.seconds();
      const auto analysis = scenario.analyses[index % sampling.size()].make();
      const Stopwatch sample;
      analysis->sample(
          {0, 0, engine.state().epoch, engine.bounds(), &engine.state(), read, engine.workers(), [] { return true; }});
      sampling[index % sampling.size()] += sample.seconds() / rounds;
    }
  }
  const double rate = static_cast<double>(engine.collisions() - before) / running;
  state.counters["collisions"] = rate;
  for (std::size_t index = 0; index < sampling.size(); ++index) {
    state.counters["seconds_of_" + scenario.analyses[index].name] = sampling[index];
    state.counters["collisions_for_" + scenario.analyses[index].name] = sampling[index] * rate / count;
  }
}

/// Gives the time of a run with an analysis over that of the same run without. The two take short turns, so that a
/// change in the machine's speed affects both.
void measure_slowdown(benchmark::State& state, const Workload& workload, const std::string& analysis, Fluxes fluxes) {
  struct Side final : RunObserver {
    [[nodiscard]] Fluxes wanted_fluxes(const StagedRun& /*run*/) const override { return fluxes; }

    Side(const Workload& workload, const std::string& more, Fluxes wanted)
        : scenario(scenario_of(workload, fmt::format("t_end = {}\n{}", 4 * workload.duration, more))),
          run(scenario.stages, ParticleEngine(make_start(scenario.start.recipe), {.threads = 1}),
              StagedRun::LastStage::ends),
          sampler(scenario.analyses),
          fluxes(wanted) {}

    ParticleScenario scenario;
    StagedRun run;
    AnalysisSampler sampler;
    Fluxes fluxes;
    double seconds = 0;
  };
  Side plain(workload, "", Fluxes::none);
  Side loaded(workload, analysis, fluxes);
  constexpr int turns = 24;
  while (state.KeepRunning()) {
    for (int turn = 1; turn <= turns; ++turn) {
      for (Side* side : {turn % 2 == 0 ? &plain : &loaded, turn % 2 == 0 ? &loaded : &plain}) {
        const std::vector<RunObserver*> observers{side, &side->sampler};
        const Stopwatch watch;
        side->run.advance_to(4 * workload.duration * turn / turns, observers);
        side->seconds += watch.seconds();
      }
    }
  }
  state.counters["slowdown"] = loaded.seconds / plain.seconds;
}

[[maybe_unused]] const bool analyses_are_registered = [] {
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns them.
  for (const std::string name : {"spheres_49/1e5", "spheres_49/1e6", "disks_70/1e5", "disks_70/1e6"}) {
    benchmark::RegisterBenchmark(("samples/" + name).c_str(), measure_samples, workload_named("fluid/" + name))
        ->ArgName("threads")
        ->DenseRange(1, 2)
        ->Apply(once);
  }
  for (const std::string name :
       {"fluid/spheres_30/4e3", "fluid/spheres_49/4e3", "fluid/spheres_49/1e6", "corner/spheres_32"}) {
    const auto add = [&](const std::string& label, const std::string& analysis, Fluxes fluxes) {
      benchmark::RegisterBenchmark(fmt::format("slowdown/{}/{}", label, name).c_str(), measure_slowdown,
                                   workload_named(name), analysis, fluxes)
          ->Apply(once);
    };
    add("frame_stress", "", Fluxes::momentum);
    for (const char* analysis : {"transport", "msd", "contacts"})
      add(analysis, fmt::format("analysis.{} = {{}}", analysis), Fluxes::none);
  }
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
  return true;
}();

}  // namespace
}  // namespace carom::bench
