#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <system_error>
#include <vector>

#include "carom/core/error.hpp"
#include "carom/run/run.hpp"
#include "core/stopwatch.hpp"
#include "core/workers.hpp"
#include "formats/frame_source.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/output_file.hpp"
#include "results/particles/analysed_result.hpp"
#include "results/run_parts.hpp"
#include "run/notes.hpp"
#include "run/particles/summary_text.hpp"
#include "run/stored/analysis_summary.hpp"
#include "run/stored/frame_sampler.hpp"
#include "scenario/document.hpp"
#include "scenario/stored/frame_keys.hpp"

namespace carom {
namespace {

/// Replacing a result removes its segments too, so those count as the output.
void refuse_to_replace_input(const std::filesystem::path& file, const RunOptions& options) {
  if (options.output.empty()) return;
  std::vector<std::filesystem::path> inputs = segment_files(file);
  inputs.push_back(file);
  std::vector<std::filesystem::path> replaced = segment_files(options.output);
  replaced.push_back(options.output);
  std::error_code error;
  const auto is_same_file = [&](const auto& one, const auto& other) {
    return std::filesystem::equivalent(one, other, error);
  };
  if (std::ranges::find_first_of(inputs, replaced, is_same_file) != inputs.end()) {
    throw InputError(fmt::format("writing {} would replace the frames that are analysed; choose another name with -o",
                                 options.output.string()));
  }
  if (!options.force && std::filesystem::is_regular_file(options.output, error)) {
    throw InputError(
        fmt::format("{} exists; choose another name, or replace it with --force", options.output.string()));
  }
}

void store_analyses(const OutputFile& output, const AnalysedResult& result) {
  try {
    const hdf5::Lock lock;
    write_analysed_result(output.temporary_path(), result);
  } catch (const hdf5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", output.path().string(), error.what()));
  }
  output.publish();
}

/// Throws RunError if it is stopped.
void sample_all_frames(FrameSampler& sampler, std::size_t frames, Workers& workers, const RunOptions& options,
                       NoteTeller& notes) {
  const Stopwatch watch;
  Progress progress{.unit = "frames"};
  for (std::size_t frame = 0; frame < frames; ++frame) progress.members += sampler.takes(frame) ? 1 : 0;
  const std::function<bool()> proceed = [&] {
    progress.seconds = watch.seconds();
    if (options.on_progress) options.on_progress(progress);
    return progress.seconds < options.max_seconds && !(options.should_stop && options.should_stop());
  };
  for (std::size_t frame = 0; frame < frames; ++frame) {
    if (!sampler.takes(frame)) continue;
    if (!proceed() || !sampler.sample(frame, workers, proceed))
      throw RunError(fmt::format("stopped at frame {}; no result is written", frame));
    if (++progress.members_done == 1) notes.tell(sampler.notes());
  }
  proceed();
}

}  // namespace

Report analyse(const std::filesystem::path& file, const Scenario& keys, std::string_view frames,
               const RunOptions& options) {
  const Stopwatch total;
  const std::string name = file.string();
  if (options.resume || options.shard.count > 1)
    throw InputError("an analysis of stored frames can be neither resumed nor sharded; choose frames instead");
  if (std::error_code error; !std::filesystem::exists(file, error))
    throw InputError(fmt::format("there is no file {}; name a trajectory, or a result of carom run", name));
  Value tree = conform_frame_keys(keys.document().root, file);
  const Setting root(tree, "");
  const std::vector<const AnalysisKind*> kinds = analyses_asked_of_frames(root);
  refuse_to_replace_input(file, options);
  OutputFile output({.path = options.output, .force = options.force, .on_note = options.on_note},
                    file.stem().string() + "-analysis", ".h5md");
  output.check_room(0, {});

  const std::unique_ptr<Workers> workers = make_workers(options.execution.threads);
  const std::unique_ptr<FrameSource> source = open_frames(file);
  FrameSampler sampler(root, kinds, *source, frames, name);
  const double setup_seconds = total.seconds();
  NoteTeller notes(options);
  sample_all_frames(sampler, source->index().frames, *workers, options, notes);

  const std::vector<AnalysisResult> results = sampler.results();
  const Json summary = analysis_summary(name, source->index().frames, sampler, results);
  const FittedFrame& last = sampler.latest_frame();
  // The name is claimed only now, so that a process that is killed while it reads leaves nothing behind.
  output.claim();
  store_analyses(output, {.box = last.box,
                          .walls = last.walls,
                          .time = sampler.clock().at(last.number),
                          .particles = last.particles,
                          .has_velocities = last.has_velocities,
                          .species_names = sampler.species_names(),
                          .analyses = results,
                          .config = to_toml(tree),
                          .summary = to_text(summary)});
  notes.tell(notes_in(summary));

  const double run_seconds = total.seconds() - setup_seconds;
  const double rate = summary["frames_analysed"].get<double>() / run_seconds;
  Json json{{"model", "particles"}, {"output", output.path().string()}, {"complete", true}};
  json.update(summary);
  json.update({{"frames", summary["frames_analysed"]},
               {"threads", workers->count()},
               {"setup_seconds", setup_seconds},
               {"run_seconds", run_seconds},
               {"frames_per_second", rate}});
  return {to_text(json), summary_text(summary) +
                             speed_line(rate, "frames", workers->count(), setup_seconds, run_seconds) +
                             report_line("output", output.path().string())};
}

}  // namespace carom
