#include "run/particles/particle_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "carom/core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/write_error.hpp"
#include "results/particles/track_writer.hpp"
#include "results/run_parts.hpp"
#include "run/particles/particle_footprint.hpp"
#include "run/particles/sleep_notes.hpp"
#include "run/particles/summary_json.hpp"

namespace carom {

/// Adds the figures at the end of each stage to a list.
class StageSummariser final : public RunObserver {
 public:
  explicit StageSummariser(std::vector<StageSummary>& summaries) : summaries_(summaries) {}

  bool end_stage(StagedRun& run) override {
    summaries_.push_back(summarise_stage(run.engine()));
    return true;
  }

 private:
  std::vector<StageSummary>& summaries_;
};

/// Times the run from where measuring begins, so that the speed is that of the steady state.
class Speedometer final : public RunObserver {
 public:
  void begin_stage(StagedRun& run) override { restart(run); }

  bool on_pause(StagedRun& run) override {
    if (run.is_measuring() && !is_measuring_) restart(run);
    return true;
  }

  [[nodiscard]] RunSpeed speed(const StagedRun& run) const {
    const Tally& tally = run.engine().state().tally;
    const double seconds = watch_.seconds();
    const auto collisions = static_cast<double>(tally.collisions - earlier_collisions_);
    return {collisions / seconds, (collisions + static_cast<double>(tally.step_events - earlier_steps_)) / seconds};
  }

 private:
  void restart(const StagedRun& run) {
    is_measuring_ = run.is_measuring();
    earlier_collisions_ = run.engine().collisions();
    earlier_steps_ = run.engine().state().tally.step_events;
    watch_ = {};
  }

  bool is_measuring_ = false;
  std::int64_t earlier_collisions_ = 0;
  std::int64_t earlier_steps_ = 0;
  Stopwatch watch_;
};

/// Tells the front end of each step, and stops the run if the front end says so.
class ProgressReporter final : public RunObserver {
 public:
  explicit ProgressReporter(std::function<bool()> on_progress) : on_progress(std::move(on_progress)) {}

  Request on_step(const StagedRun& /*run*/) override { return on_progress() ? Request::go_on : Request::stop; }

  const std::function<bool()> on_progress;
};

struct ParticleRun::Observers {
  Observers(ParticleRun& run, Checkpointer::Path checkpoint, std::function<bool()> on_progress)
      : summariser(run.stage_summaries_),
        reporter(std::move(on_progress)),
        checkpointer(
            std::move(checkpoint), [&run](Archive& archive) { run.transfer(archive); },
            run.recorder_ ? &*run.recorder_ : nullptr),
        // Only the sampler can be interrupted. The observers before it have then done their work of that pause, as a
        // resumed run assumes. A stage ends in the reverse order, so they have not yet ended it either.
        all{&summariser, &speedometer,  run.recorder_ ? &*run.recorder_ : nullptr,
            &reporter,   &run.sampler_, &checkpointer} {
    std::erase(all, nullptr);
  }

  StageSummariser summariser;
  Speedometer speedometer;
  ProgressReporter reporter;
  Checkpointer checkpointer;
  std::vector<RunObserver*> all;
};

ParticleRun::~ParticleRun() = default;

ParticleRun::ParticleRun(ParticleScenario scenario, const Execution& execution,
                         const std::filesystem::path& resume_from, LanePool* lanes)
    : scenario_(std::move(scenario)),
      execution_(execution),
      lanes_(lanes),
      layout_(layout_of(scenario_)),
      start_report_{.notes = notes_before_run(scenario_)},
      sampler_(scenario_.analyses) {
  StartRecipe recipe = std::move(scenario_.start.recipe);
  if (!resume_from.empty()) {
    recipe = {};  // This frees a start file's particles before the checkpoint's are loaded.
    load_checkpoint(resume_from, [&](Archive& archive) { transfer(archive); });
    return;
  }
  recipe.means.threads = execution.threads;
  staged_.emplace(scenario_.stages,
                  ParticleEngine(make_start(std::move(recipe), start_report_), execution, layout_.defaults, lanes),
                  StagedRun::LastStage::ends);
}

void ParticleRun::transfer(Archive& archive) {
  std::uint64_t fingerprint = scenario_.fingerprint();
  StagedRun::Position position = staged_ ? staged_->position() : StagedRun::Position();
  std::string summaries = stages_json(stage_summaries_).dump();
  if (recorder_) saved_mark_ = recorder_->mark();
  archive.section("run", 4, [&](std::uint32_t version) {
    archive(fingerprint, position.stage, position.stage_start, summaries, saved_mark_);
    if (version >= 2) archive(start_report_.placements, start_report_.notes);
    if (version >= 3) archive(saved_mark_.gauge);
    if (version >= 4) saved_mark_.gauge.transfer_twist(archive);
    archive.seal();
  });
  if (archive.is_loading()) {
    if (fingerprint != scenario_.fingerprint() || position.stage > scenario_.stages.size())
      throw Archive::Damaged("it is of another scenario");
    stage_summaries_ = stages_from_json(Json::parse(summaries));
    staged_.emplace(scenario_.stages, ParticleEngine::load(archive, execution_, lanes_), position);
  } else {
    staged_->engine().save(archive);
  }
  sampler_.transfer(archive, *staged_);
}

void ParticleRun::record_to(const OutputFile& output) {
  if (staged_->is_resumed()) {
    const std::vector<RunPart> parts = read_run_parts(output.path());
    // All segments of a run must hold the same datasets.
    layout_.has_frame_averages = saved_mark_.rows.frames == 0 || saved_mark_.gauge.has_begun();
    layout_.tracked_ids = read_tracked_ids(output.path());
    // The frames get the room that they would have by now in an unbroken run.
    for (const RunPart& part : parts) {
      const auto* const trajectory = std::get_if<TrajectoryContents>(&part.contents.details);
      if (trajectory != nullptr && part.contents.first_rows.frames < saved_mark_.rows.frames)
        layout_.slots = std::max(layout_.slots, static_cast<std::size_t>(trajectory->slots));
    }
    for (const auto kind : {&RowCounts::frames, &RowCounts::track, &RowCounts::events}) {
      if (parts.back().contents.first_rows.*kind + parts.back().rows.*kind >= saved_mark_.rows.*kind) continue;
      throw InputError(
          fmt::format("{} ends before its checkpoint, so a segment is missing; put it back, or remove the checkpoint "
                      "to run from the start",
                      output.path().string()));
    }
  }
  layout_.config = scenario_.resolved();
  layout_.scenario_hash = scenario_.fingerprint();
  layout_.text_bytes =
      to_text(Json::array({start_report_.notes, start_report_.placements, layout_.species_names})).size() +
      summary_bytes_an_obstacle * gauged_obstacles(staged_->engine().state().epoch) +
      summary_bytes_an_analysis * scenario_.analyses.size();
  recorder_.emplace(output, staged_->engine(), layout_, analyses(), saved_mark_);
}

std::optional<ParticleSummary> ParticleRun::run(const std::filesystem::path& checkpoint,
                                                const std::function<bool()>& on_progress) {
  begin([checkpoint] { return checkpoint; }, on_progress);
  advance();
  return staged_->has_ended() ? std::optional(finish()) : std::nullopt;
}

void ParticleRun::begin(Checkpointer::Path checkpoint, std::function<bool()> on_progress) {
  observers_ = std::make_unique<Observers>(*this, std::move(checkpoint), std::move(on_progress));
}

StagedRun::Halt ParticleRun::advance() {
  try {
    if (!staged_->engine().is_waiting()) observers_->reporter.on_progress();
    return staged_->advance_to(never, observers_->all);
  } catch (const WriteError&) {
    throw;
  } catch (const RunError& error) {
    if (recorder_) recorder_->commit();
    if (!scenario_.has_stages) throw;
    throw RunError(fmt::format("stage.{}: {}", staged_->position().stage, error.what()));
  }
}

void ParticleRun::save() { observers_->checkpointer.save(); }

ParticleSummary ParticleRun::finish() {
  speed_ = observers_->speedometer.speed(*staged_);
  // Only now is it known when a stage that ends by `until` has ended.
  if (scenario_.stages.back().duration == never) observers_->reporter.on_progress();

  const std::vector<AnalysisResult> results = analyses();
  ParticleSummary summary = summarise(staged_->engine(), results, start_report_, layout_.species_names);
  summary.stages = stage_summaries_;
  if (recorder_) recorder_->finish(to_text(summary_json(summary)), results);
  return summary;
}

}  // namespace carom
