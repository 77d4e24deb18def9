#include <fmt/format.h>

#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "particles/validation.hpp"
#include "run/kinds_of_run.hpp"
#include "run/output_file.hpp"
#include "run/particle_course.hpp"
#include "run/particle_footprint.hpp"
#include "run/particle_summary.hpp"

namespace carom {
namespace {

/// A scenario that has been read, with room for it in memory and on the disk.
struct ParticleJob {
  ParticleJob(const Scenario::Document& document, const RunOptions& options)
      : scenario(read(document)),
        output(options, document.name, ".h5md", particle_output_size(scenario),
               std::vector{document.file.value_or(""), scenario.start.file.value_or("")}) {
    for (const std::string& note : scenario.start.notes) {
      if (options.on_note) options.on_note(note);
    }
  }

  static ParticleScenario read(const Scenario::Document& document) {
    ParticleScenario scenario = read_particle_scenario(document.root, document.folder());
    require_particle_memory(scenario, document.root.origin.place());
    return scenario;
  }

  ParticleScenario scenario;
  OutputFile output;
};

}  // namespace

Report run_particles(const Scenario::Document& document, const RunOptions& options) {
  const Stopwatch total;
  ParticleJob job(document, options);
  ParticleCourse course(std::move(job.scenario), options.execution);
  const Simulation& simulation = course.simulation();

  double setup_seconds = 0;
  Json summary;
  try {
    course.record_to(job.output.temporary_path());
    job.output.publish();
    setup_seconds = total.seconds();
    try {
      summary = course.run([&] {
        if (!options.on_progress) return;
        options.on_progress(
            {simulation.time(), course.expected_end(), simulation.collisions(), total.seconds() - setup_seconds});
      });
    } catch (const RunError& error) {
      throw RunError(fmt::format("{}. The frames so far are in {}", error.what(), job.output.path().string()));
    }
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", job.output.path().string(), error.what()));
  }
  const double run_seconds = total.seconds() - setup_seconds;
  const auto frames = static_cast<std::uint64_t>(course.frames());

  Json json{{"model", "particles"}, {"output", job.output.path().string()}};
  json.update(summary);
  json.update({{"frames", frames},
               {"threads", simulation.threads()},
               {"setup_seconds", setup_seconds},
               {"run_seconds", run_seconds},
               {"collisions_per_second", course.collisions_per_second()}});
  return {
      to_text(json),
      summary_text(summary) +
          speed_line(course.collisions_per_second(), "collisions", simulation.threads(), setup_seconds, run_seconds) +
          report_line("output", fmt::format("{}, {}", job.output.path().string(), counted(frames, "frame")))};
}

Report check_particles(const Scenario::Document& document, const RunOptions& options) {
  ParticleJob job(document, options);
  const double memory_bytes = particle_memory(job.scenario);
  const double output_bytes = particle_output_size(job.scenario);
  const std::uint64_t frames = layout_of(job.scenario).planned_frames;
  job.scenario.start.recipe.threads = options.execution.threads;
  const ParticleSystem system = make_start(std::move(job.scenario.start.recipe));
  validate(system);

  const Box& box = system.box;
  const std::vector size(box.size.begin(), box.size.begin() + box.dimensions);
  const Json json{{"model", "particles"},
                  {"particles", system.particles.size()},
                  {"dimensions", box.dimensions},
                  {"box_size", size},
                  {"frames", frames},
                  {"memory_bytes", static_cast<std::int64_t>(memory_bytes)},
                  {"output_bytes", static_cast<std::int64_t>(output_bytes)},
                  {"config", job.scenario.resolved}};
  return {to_text(json),
          report_line("scenario", document.root.origin.place() + " is valid") +
              report_line("particles", fmt::format("{} in a box of {:.6g}",
                                                   particles_text(std::ssize(system.particles), box.dimensions),
                                                   fmt::join(size, " x "))) +
              report_line("memory", "about " + format_bytes(memory_bytes)) +
              report_line("output", fmt::format("about {} in {} frames", format_bytes(output_bytes), frames))};
}

}  // namespace carom
