#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "particles/validation/validation.hpp"
#include "results/output_file.hpp"
#include "results/particles/segment_merge.hpp"
#include "run/kinds_of_run.hpp"
#include "run/notes.hpp"
#include "run/output_request.hpp"
#include "run/particles/particle_footprint.hpp"
#include "run/particles/particle_run.hpp"
#include "run/particles/sleep_notes.hpp"
#include "run/particles/stored_start.hpp"
#include "run/particles/summary_json.hpp"
#include "run/particles/summary_text.hpp"
#include "run/resuming.hpp"
#include "run/stored/analysis_summary.hpp"

namespace carom {
namespace {

/// All that is settled before a particle run begins: the scenario has been read, there is room for it in memory and on
/// the disk, and any earlier run under the same name has been found. `carom check` makes one too, but without `claims`,
/// so that no file is touched.
struct ParticleJob {
  ParticleJob(const Scenario::Document& document, const RunOptions& options, bool claims)
      : output(output_request(options), document.name, ".h5md"), notes(options) {
    if (options.shard.count > 1)
      throw InputError("--shard divides an ensemble, and this is one system; add [ensemble], or leave it out");
    if (claims) output.claim();
    double written = 0;
    if (output.resumes()) {
      const std::vector<RunPart> parts = read_run_parts(output.path());
      resume(document, parts);
      written = size_of(parts);
    } else {
      scenario = read(document);
    }
    output.check_room(finished ? 0 : particle_output_size(scenario) - written,
                      std::vector{document.file.value_or(""), scenario.start.file.value_or("")});
    // A resumed run tells the notes that its checkpoint has kept, once that is loaded.
    if (!output.resumes()) notes.tell(scenario.start.notes);
    scenario.start.recipe.means = {options.execution.threads, options.should_stop, options.on_set_up};
  }

  static ParticleScenario read(const Scenario::Document& document) {
    ParticleScenario scenario = read_particle_scenario(document.root, document.folder(), document.defaults);
    require_particle_memory(scenario, document.root.origin.place());
    return scenario;
  }

  void resume(Scenario::Document document, const std::vector<RunPart>& parts) {
    const ResultContents& last = parts.back().contents;
    if (is_analysis_summary(Json::parse(last.summary, nullptr, false))) {
      throw InputError(
          fmt::format("cannot resume {}: carom analyse wrote it, and it holds no run; choose another name with -o",
                      output.path().string()));
    }
    document.defaults = last.defaults();
    for (const RunPart& part : parts) {
      if (part.contents.complete) resume_from = part.path;
    }
    if (std::error_code error; std::filesystem::exists(output.checkpoint_path(), error))
      resume_from = output.checkpoint_path();

    bool is_longer = false;
    try {
      scenario = read(document);
      const Resumption resumption = resume_scenario(document, scenario.resolved(), last.config, output.path().string());
      // Under format 1, the stored scenario may have defaults that change the start itself.
      if (document.defaults == Defaults::of_format_1) {
        scenario = read(resumption.document);
      } else {
        reread_with_same_start(resumption.document.root, scenario);
        require_particle_memory(scenario, resumption.document.root.origin.place());
      }
      require_same_inputs(scenario.start.input_hash, parts.back(),
                          "a file of radii, bonds or an obstacle, or start.file");
      is_longer = resumption.is_longer;
      if (is_longer) notes.tell(notes_on_kept_intervals(resumption.crowding));
    } catch (const InputError&) {
      if (resume_from.empty() || !may_read_its_start_otherwise(last, scenario)) throw;
      std::tie(scenario, is_longer) = resume_with_stored_start(document, parts);
      // These are not among the notes that the checkpoint has kept.
      notes.tell(scenario.start.notes);
    }
    if (last.complete && !is_longer) finished = joined_contents(parts);
  }

  OutputFile output;
  NoteTeller notes;
  ParticleScenario scenario;
  std::filesystem::path resume_from;
  /// What the result holds, if that is all of the run already.
  std::optional<ResultContents> finished;
};

struct Timing {
  int threads = 0;
  double setup_seconds = 0;
  double run_seconds = 0;
  RunSpeed speed;
};

Report particle_report(const OutputFile& output, const Json& summary, std::int64_t frames, const Timing& timing) {
  Json json{{"model", "particles"}, {"output", output.path().string()}, {"complete", true}};
  json.update(summary);
  json.update({{"frames", frames},
               {"threads", timing.threads},
               {"setup_seconds", timing.setup_seconds},
               {"run_seconds", timing.run_seconds},
               {"collisions_per_second", timing.speed.collisions},
               {"events_per_second", timing.speed.events}});
  const char* const counted_events = timing.speed.events > timing.speed.collisions ? "events" : "collisions";
  const std::string speed = timing.run_seconds > 0 ? speed_line(timing.speed.events, counted_events, timing.threads,
                                                                timing.setup_seconds, timing.run_seconds)
                                                   : "";
  return {to_text(json),
          summary_text(summary) + speed +
              report_line("output", fmt::format("{}, {}", output.path().string(), counted(frames, "frame")))};
}

void end_run(const OutputFile& output, const RunOptions& options) {
  if (tidy_up(output) || !options.on_note) return;
  options.on_note(fmt::format("the later frames are in {}; for other programs, join them with: carom merge {} -o FILE",
                              output.parts().string(), output.path().string()));
}

}  // namespace

Report run_particles(const Scenario::Document& document, const RunOptions& options) {
  const Stopwatch total;
  ParticleJob job(document, options, true);
  const OutputFile& output = job.output;
  if (job.finished) {
    const ResultContents& contents = *job.finished;
    end_run(output, options);
    const Json summary = stored_summary(contents, output.path());
    job.notes.tell(notes_in(summary));
    return particle_report(output, summary, contents.committed,
                           {thread_count(options.execution.threads), total.seconds()});
  }
  std::optional<ParticleRun> placed;
  try {
    placed.emplace(std::move(job.scenario), options.execution, job.resume_from);
  } catch (const StoppedInSetUp&) {
    return stopped_report({{"model", "particles"}, {"time", 0.0}, {"collisions", 0}, {"frames", 0}}, output.path(),
                          "during set-up, with nothing written");
  }
  ParticleRun& particle_run = *placed;
  const ParticleEngine& engine = particle_run.staged().engine();
  job.notes.tell(particle_run.start_notes());

  Timing timing{engine.threads()};
  bool has_named_sleep = false;
  const auto on_step = [&] {
    if (!has_named_sleep && is_slow_without_sleep(engine)) {
      job.notes.tell(std::vector<std::string>{note_on_resting_contacts});
      has_named_sleep = true;
    }
    if (options.on_progress) {
      options.on_progress({engine.time(), particle_run.staged().expected_end(), engine.collisions(),
                           total.seconds() - timing.setup_seconds});
    }
    return total.seconds() < options.max_seconds && !(options.should_stop && options.should_stop());
  };
  std::optional<ParticleSummary> summary;
  try {
    particle_run.record_to(output);
    timing.setup_seconds = total.seconds();
    try {
      summary = particle_run.run(output.checkpoint_path(), on_step);
    } catch (const RunError& error) {
      throw RunError(fmt::format("{}. The frames so far are in {}", error.what(), output.path().string()));
    }
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", output.path().string(), error.what()));
  }
  if (!summary) {
    return stopped_report({{"model", "particles"},
                           {"time", engine.time()},
                           {"collisions", engine.collisions()},
                           {"frames", particle_run.frames()}},
                          output.path(), fmt::format("at t = {:.10g}", engine.time()));
  }
  timing.run_seconds = total.seconds() - timing.setup_seconds;
  timing.speed = particle_run.speed();
  job.notes.tell(summary->notes);
  end_run(output, options);
  return particle_report(output, summary_json(*summary), particle_run.frames(), timing);
}

Report check_particles(const Scenario::Document& document, const RunOptions& options) {
  ParticleJob job(document, options, false);
  const double memory_bytes = particle_memory(job.scenario);
  const double output_bytes = particle_output_size(job.scenario);
  const std::uint64_t frames = layout_of(job.scenario).planned_frames;
  job.scenario.start.recipe.means.should_stop = {};
  StartReport report{.notes = notes_before_run(job.scenario)};
  const ParticleSystem system = make_start(std::move(job.scenario.start.recipe), report);
  validate(system);
  job.notes.tell(report.notes);

  const Box& box = system.box;
  const std::vector size(box.size.begin(), box.size.begin() + box.dimensions);
  const Json json{{"model", "particles"},
                  {"particles", system.particles.size()},
                  {"dimensions", box.dimensions},
                  {"box_size", size},
                  {"frames", frames},
                  {"memory_bytes", static_cast<std::int64_t>(memory_bytes)},
                  {"output_bytes", static_cast<std::int64_t>(output_bytes)},
                  {"notes", report.notes},
                  {"config", job.scenario.resolved()}};
  return {to_text(json),
          report_line("scenario", document.root.origin.place() + " is valid") +
              report_line("particles", fmt::format("{} in a box of {:.6g}",
                                                   particles_text(std::ssize(system.particles), box.dimensions),
                                                   fmt::join(size, " x "))) +
              report_line("memory", "about " + format_bytes(memory_bytes)) +
              report_line("output", fmt::format("about {} in {} frames", format_bytes(output_bytes), frames))};
}

}  // namespace carom
