#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/analysis_kind.hpp"
#include "particles/particle_engine.hpp"
#include "particles/start/recipe.hpp"

namespace carom {

/// A few figures at the end of one stage.
struct StageSummary {
  double time = 0;
  /// It has one component for each dimension.
  std::vector<double> gravity;
  double packing_fraction = 0;
  std::int64_t collisions = 0;
  std::optional<double> temperature;
  std::optional<Estimate> pressure;
  std::optional<Estimate> compressibility;
  /// A checkpoint of format 1 does not have it.
  std::optional<double> measured_from;
};

/// Every figure of every kind of analysis. A value is empty if its analysis has not run, or has none for it.
using AnalysisFigures = std::vector<std::pair<const AnalysisFigure*, std::optional<Estimate>>>;

AnalysisFigures figures_of(std::span<const AnalysisResult> analyses);

/// The physical figures of a particle run. They do not depend on how the run was computed, so they hold no timing.
/// An ensemble takes its columns from this, and summary_json.hpp turns it into what is stored and printed.
struct ParticleSummary {
  std::size_t particles = 0;
  int dimensions = 0;
  /// The distances between the walls, wherever those are now.
  Vec3 box_size{};
  double packing_fraction = 0;
  /// Each species' name, and how it was placed. It is empty for a run that began before placements were kept.
  std::vector<std::pair<std::string, std::string>> placements;
  /// An inelastic system has one of these two, for the collapse guard that it uses.
  std::optional<double> elastic_speed;
  std::optional<double> collapse_time;

  Observables now;
  Averages averages;
  /// The time from which the averages count, after any transient.
  double measured_from = 0;
  /// The figures that the analyses declare.
  AnalysisFigures analysis_figures;

  std::vector<std::string> notes;
  std::uint64_t state_hash = 0;
  /// It is empty unless the run has gone through all its stages.
  std::vector<StageSummary> stages;
};

/// Fills in all but the `stages`.
ParticleSummary summarise(const ParticleEngine& engine, std::span<const AnalysisResult> analyses,
                          const StartReport& start, std::span<const std::string> species_names);

StageSummary summarise_stage(const ParticleEngine& engine);

}  // namespace carom
