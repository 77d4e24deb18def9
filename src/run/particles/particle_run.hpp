#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "run/particles/analysis_sampler.hpp"
#include "run/particles/checkpointer.hpp"
#include "run/particles/particle_recorder.hpp"
#include "run/particles/particle_summary.hpp"
#include "run/particles/staged_run.hpp"
#include "scenario/particles/particle_scenario.hpp"

namespace carom {

/// The collisions of hard cores in a second, and the same with the events at steps and bonds added.
struct RunSpeed {
  double collisions = 0;
  double events = 0;
};

/// One particle system from its start to its end, alone or as a member of an ensemble. It puts together a StagedRun and
/// the observers that a scenario calls for, and it defines what a checkpoint of them all holds.
class ParticleRun {
 public:
  /// Loads the checkpoint in `resume_from` or, if that is empty, places the particles. `lanes` is as for a
  /// ParticleEngine. Throws InputError.
  ParticleRun(ParticleScenario scenario, const Execution& execution, const std::filesystem::path& resume_from = {},
              LanePool* lanes = nullptr);
  ParticleRun(const ParticleRun&) = delete;
  ParticleRun& operator=(const ParticleRun&) = delete;
  ~ParticleRun();

  /// Begins the result, or its next segment. Without this, nothing is written. Throws InputError if the result
  /// lacks rows that the checkpoint counts, or hdf5::Error.
  void record_to(const OutputFile& output);

  /// Runs to the end, and returns the summary. `on_progress` is called again and again; if it returns false, the run
  /// stops with a `checkpoint`, and nothing is returned. Throws RunError, with the frames so far committed, or
  /// hdf5::Error.
  std::optional<ParticleSummary> run(const std::filesystem::path& checkpoint, const std::function<bool()>& on_progress);

  /// The same in three parts, for a run in lanes: advance() is called again for as long as it says that the run waits,
  /// and finish() once the run has ended.
  void begin(Checkpointer::Path checkpoint, std::function<bool()> on_progress);
  StagedRun::Halt advance();
  ParticleSummary finish();

  /// Makes a checkpoint of a run that has begun. Throws RunError or hdf5::Error.
  void save();

  [[nodiscard]] const StagedRun& staged() const { return *staged_; }
  [[nodiscard]] const std::vector<std::string>& start_notes() const { return start_report_.notes; }
  [[nodiscard]] std::vector<AnalysisResult> analyses() const { return sampler_.results(staged_->engine()); }
  [[nodiscard]] std::int64_t frames() const { return recorder_ ? recorder_->mark().rows.frames : 0; }

  /// The speed by the wall clock, since measuring began in the last stage or the run was resumed.
  [[nodiscard]] const RunSpeed& speed() const { return speed_; }

 private:
  struct Observers;

  void transfer(Archive& archive);

  ParticleScenario scenario_;
  Execution execution_;
  LanePool* lanes_;
  H5mdLayout layout_;
  StartReport start_report_;
  std::optional<StagedRun> staged_;
  AnalysisSampler sampler_;
  /// How much had been recorded when the latest checkpoint was saved or loaded.
  RecordMark saved_mark_;
  std::optional<ParticleRecorder> recorder_;
  std::vector<StageSummary> stage_summaries_;
  std::unique_ptr<Observers> observers_;
  RunSpeed speed_;
};

}  // namespace carom
