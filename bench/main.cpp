// Runs the benchmarks or, with --scenarios, prints their workloads as JSON, so that compare.py can give them to any
// build of the `carom` command.
#include <benchmark/benchmark.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <string_view>

#include "workloads.hpp"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a benchmark that fails may end so.
  if (count == 2 && std::string_view(arguments[1]) == "--scenarios") {
    nlohmann::ordered_json all;
    for (const auto& workload : carom::bench::all_workloads()) all[workload.name] = {{"text", workload.scenario()}};
    for (const auto& ensemble : carom::bench::ensembles())
      all[ensemble.name] = {{"base", ensemble.base}, {"settings", ensemble.settings}};
    std::cout << all << '\n';
    return 0;
  }
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
