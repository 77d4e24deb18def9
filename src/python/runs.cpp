// Binds scenarios, whole runs, the parts of their results, and the command line.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "carom/run/run.hpp"
#include "cli/commands.hpp"
#include "cli/progress_meter.hpp"
#include "core/workers.hpp"
#include "python/bindings.hpp"
#include "python/unlocked.hpp"
#include "results/run_parts.hpp"
#include "run/report.hpp"

namespace py = pybind11;

namespace carom::python {
namespace {

namespace fs = std::filesystem;

/// Calls a command with the `options`, to which it adds those for notes, progress and Ctrl-C. Returns the result's
/// path, the number of members that have failed, and the notes as JSON.
py::tuple carry_out(const std::function<Report(const RunOptions&)>& command, RunOptions options, bool shows_progress) {
  Json notes = Json::array();
  Report report;
  run_interruptibly([&](const std::atomic<bool>& is_interrupted) {
    options.on_note = [&](const std::string& note) { notes.push_back(note); };
    options.should_stop = [&] { return is_interrupted.load(); };
    std::optional<ProgressMeter> meter;
    if (shows_progress) meter.emplace().attach(options);
    report = command(options);
  });
  const fs::path result =
      options.output.empty() ? fs::path(Json::parse(report.json).at("output").get<std::string>()) : options.output;
  return py::make_tuple(result, report.failed_members, to_text(notes));
}

py::tuple run_scenario(const Scenario& scenario, const std::optional<fs::path>& output, const Execution& execution,
                       bool force, bool resume, bool shows_progress) {
  return carry_out([&](const RunOptions& options) { return run(scenario, options); },
                   {.output = output.value_or(""), .force = force, .execution = execution, .resume = resume},
                   shows_progress);
}

py::tuple analyse_file(const fs::path& file, const Scenario& keys, const std::string& frames,
                       const std::optional<fs::path>& output, const Execution& execution, bool force,
                       bool shows_progress) {
  return carry_out([&](const RunOptions& options) { return analyse(file, keys, frames, options); },
                   {.output = output.value_or(""), .force = force, .execution = execution}, shows_progress);
}

py::list parts_of(const fs::path& result) {
  std::vector<RunPart> parts;
  {
    const Unlocked unlocked;
    parts = read_run_parts(result);
    if (!is_particle_run(parts)) parts = {shown_part(parts)};
  }
  py::list list;
  for (const auto& [path, contents, rows] : parts) {
    list.append(py::make_tuple(path, contents.complete, is_particle_run(parts) ? rows.frames : contents.committed,
                               rows.events, rows.track));
  }
  return list;
}

int run_command(std::vector<std::string> arguments) {
  // This is not an Unlocked: Python's exit would wait for that, and the command does not watch for the exit.
  const py::gil_scoped_release unlocked;
  std::vector<char*> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), [](std::string& argument) { return argument.data(); });
  return run_command_line(static_cast<int>(words.size()), words.data());
}

}  // namespace

void bind_runs(py::module_& module) {
  py::class_<Scenario>(module, "Scenario")
      .def_static("load", [](const fs::path& path) { return Scenario::load(path.string()); })
      .def_static("parse", &Scenario::parse)
      .def("with_value", &Scenario::with);
  py::class_<Execution>(module, "Execution").def(py::init([](int threads, bool is_reference) {
    return Execution{is_reference ? Engine::reference : Engine::tiled, threads};
  }));
  module.def("built_in_scenarios", [] {
    py::dict descriptions;
    for (const BuiltInScenario& scenario : built_in_scenarios())
      descriptions[scenario.name.c_str()] = scenario.description;
    return descriptions;
  });
  module.attr("max_threads") = max_threads;
  module.def("run", run_scenario);
  module.def("analyse", analyse_file);
  module.def("parts_of", parts_of);
  module.def("run_command", run_command);
}

}  // namespace carom::python
