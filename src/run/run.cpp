#include "carom/run/run.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "io/h5md_writer.hpp"
#include "particles/validation.hpp"
#include "run/output_file.hpp"
#include "run/particle_summary.hpp"
#include "scenario/document.hpp"
#include "scenario/particle_scenario.hpp"

namespace carom {
namespace {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// A scenario that has been read, with room for it in memory and on the disk.
struct Job {
  Job(const Scenario& source, const RunOptions& options)
      : scenario(read_particle_scenario(source)),
        particles(scenario.start.recipe.particle_count()),
        memory_bytes(check_memory(source, particles)),
        output_bytes(h5md_size(scenario.frames.fields(), particles, static_cast<double>(scenario.frames.count()))),
        output(options, source.document().name, ".h5md", output_bytes, inputs(source)) {
    for (const std::string& note : scenario.start.notes) {
      if (options.on_note) options.on_note(note);
    }
  }

  /// The peak for an even fluid, rounded up; see docs/benchmarks.md.
  static double check_memory(const Scenario& source, double particles) {
    const double bytes = 3e7 + 450 * particles;
    if (const double available = available_memory(); bytes > available) {
      throw InputError(fmt::format("{}: {:.0f} particles need about {} of memory, and {} is available; use fewer",
                                   source.document().root.origin.place(), particles, format_bytes(bytes),
                                   format_bytes(available)));
    }
    return bytes;
  }

  [[nodiscard]] std::vector<std::filesystem::path> inputs(const Scenario& source) const {
    return {source.document().file.value_or(""), scenario.start.file.value_or("")};
  }

  [[nodiscard]] H5mdLayout layout() const {
    H5mdLayout layout{
        .fields = scenario.frames.fields(), .planned_frames = scenario.frames.count(), .config = scenario.resolved};
    for (const SpeciesRecipe& kind : scenario.start.recipe.species) layout.species_names.push_back(kind.name);
    return layout;
  }

  ParticleScenario scenario;
  double particles;
  double memory_bytes;
  double output_bytes;
  OutputFile output;
};

/// Takes a simulation through its frames, the first of which has been written. Returns the collisions a second from
/// `measure_from` on.
double run_frames(const ParticleScenario& scenario, Simulation& simulation, H5mdWriter& writer,
                  const RunOptions& options) {
  const Stopwatch running;
  const std::function<bool()> on_step = [&] {
    writer.commit_if_due();
    if (options.on_progress)
      options.on_progress({simulation.time(), scenario.t_end, simulation.collisions(), running.seconds()});
    return true;
  };
  on_step();

  Stopwatch measuring;
  std::int64_t unmeasured_collisions = 0;
  for (std::uint64_t frame = 1; frame < scenario.frames.count(); ++frame) {
    const double time = scenario.frames.time_of(frame);
    if (simulation.time() < scenario.measure_from && scenario.measure_from <= time) {
      simulation.advance_to(scenario.measure_from, on_step);
      simulation.restart_averages();
      unmeasured_collisions = simulation.collisions();
      measuring = {};
    }
    simulation.advance_to(time, on_step);
    writer.write_frame();
  }
  return static_cast<double>(simulation.collisions() - unmeasured_collisions) / measuring.seconds();
}

}  // namespace

Report run(const Scenario& scenario, const RunOptions& options) {
  const Stopwatch total;
  Job job(scenario, options);
  const H5mdLayout layout = job.layout();
  Simulation simulation(make_start(std::move(job.scenario.start.recipe)), options.execution);

  double setup_seconds = 0;
  double rate = 0;
  Json summary;
  try {
    H5mdWriter writer(job.output.temporary_path(), simulation, layout);
    writer.write_frame();
    writer.commit();
    job.output.publish();
    setup_seconds = total.seconds();
    try {
      rate = run_frames(job.scenario, simulation, writer, options);
    } catch (const RunError& error) {
      writer.commit();
      throw RunError(fmt::format("{}. The frames so far are in {}", error.what(), job.output.path().string()));
    }
    summary = summarise(simulation);
    writer.finish(to_text(summary));
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", job.output.path().string(), error.what()));
  }
  const double run_seconds = total.seconds() - setup_seconds;

  Json json{{"model", "particles"}, {"output", job.output.path().string()}};
  json.update(summary);
  json.update({{"frames", layout.planned_frames},
               {"threads", simulation.threads()},
               {"setup_seconds", setup_seconds},
               {"run_seconds", run_seconds},
               {"collisions_per_second", rate}});
  return {to_text(json),
          summary_text(summary) +
              report_line("speed", fmt::format("{:.3g} collisions/s on {} thread{}; set-up {:.2f} s, run {:.2f} s",
                                               rate, simulation.threads(), simulation.threads() == 1 ? "" : "s",
                                               setup_seconds, run_seconds)) +
              report_line("output", fmt::format("{}, {} frame{}", job.output.path().string(), layout.planned_frames,
                                                layout.planned_frames == 1 ? "" : "s"))};
}

Report check(const Scenario& scenario, const RunOptions& options) {
  Job job(scenario, options);
  const ParticleSystem system = make_start(std::move(job.scenario.start.recipe));
  validate(system);

  const Box& box = system.box;
  const std::vector size(box.size.begin(), box.size.begin() + box.dimensions);
  const Json json{{"model", "particles"},
                  {"particles", system.particles.size()},
                  {"dimensions", box.dimensions},
                  {"box_size", size},
                  {"frames", job.scenario.frames.count()},
                  {"memory_bytes", static_cast<std::int64_t>(job.memory_bytes)},
                  {"output_bytes", static_cast<std::int64_t>(job.output_bytes)},
                  {"config", job.scenario.resolved}};
  return {to_text(json),
          report_line("scenario", scenario.document().root.origin.place() + " is valid") +
              report_line("particles", fmt::format("{} in a box of {:.6g}",
                                                   particles_text(std::ssize(system.particles), box.dimensions),
                                                   fmt::join(size, " x "))) +
              report_line("memory", "about " + format_bytes(job.memory_bytes)) +
              report_line("output", fmt::format("about {} in {} frames", format_bytes(job.output_bytes),
                                                job.scenario.frames.count()))};
}

}  // namespace carom
