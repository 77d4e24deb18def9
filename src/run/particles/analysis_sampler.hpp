#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/analysis_plan.hpp"
#include "run/particles/staged_run.hpp"

namespace carom {

/// The observer that holds a run's analyses, and gives each its snapshots during the stage for which it is planned.
/// An analysis keeps its own count of samples, so one that a stop has interrupted is simply still due after the resume.
class AnalysisSampler final : public RunObserver {
 public:
  explicit AnalysisSampler(std::span<const AnalysisPlan> plans);

  void begin_stage(StagedRun& run) override;
  [[nodiscard]] Fluxes wanted_fluxes(const StagedRun& run) const override;
  [[nodiscard]] bool wants_events(const StagedRun& run) const override;
  void on_events(std::span<const Event> events, const StagedRun& run) override;
  [[nodiscard]] double next_pause(const StagedRun& run) const override;
  bool on_pause(StagedRun& run) override;
  /// Takes one more sample for each analysis that would otherwise have no result.
  bool end_stage(StagedRun& run) override;

  /// The results so far, each without the transient of its stage.
  [[nodiscard]] std::vector<AnalysisResult> results(const ParticleEngine& engine) const;

  /// Saves or loads one section of a checkpoint for each analysis.
  void transfer(Archive& archive, const StagedRun& run);

 private:
  struct Entry {
    AnalysisPlan plan;
    std::unique_ptr<Analysis> analysis;
    /// The engine forgets a stage's transient when the next stage begins, so it is kept here from then on.
    std::optional<double> transient;

    [[nodiscard]] bool is_active(const StagedRun& run) const { return plan.stage == run.position().stage; }
    /// The time of the next sample, counted from the start of the stage that is under way.
    [[nodiscard]] double next_time(const StagedRun& run) const;
  };

  /// Returns false if a stop has interrupted the sample.
  bool sample(Analysis& analysis, double time, StagedRun& run);

  std::vector<Entry> entries_;
  /// A copy of the particles at `copied_at_`, which all analyses that are due then share.
  std::vector<Particle> particles_;
  std::optional<double> copied_at_;
};

}  // namespace carom
