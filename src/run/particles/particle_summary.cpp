#include "run/particles/particle_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/analysis_list.hpp"
#include "run/particles/sleep_notes.hpp"

namespace carom {
namespace {

std::optional<double> find_figure(std::span<const AnalysisResult> results, const std::string& analysis,
                                  const std::string& figure) {
  const auto result = std::ranges::find(results, analysis, &AnalysisResult::name);
  if (result == results.end()) return std::nullopt;
  const AnalysisResult::Array* const array = result->find_array(figure);
  if (array == nullptr || !std::isfinite(array->values.front())) return std::nullopt;
  return array->values.front();
}

std::vector<std::string> notes_on(const ParticleEngine& engine, const StartReport& start, const Averages& averages,
                                  std::span<const AnalysisResult> analyses) {
  std::vector<std::string> notes = start.notes;
  if (would_gain_from_sleep(engine)) notes.emplace_back(note_on_resting_contacts);
  if (averages.duration > 0 && has_slept_since(engine.state(), averages.start + averages.transient))
    notes.emplace_back(note_on_sleepers);
  if (averages.duration > 0 && averages.steadiness == Steadiness::drifting) {
    notes.emplace_back(
        "the averages have no error bars, because the system still drifts; they are not those of a steady state, and "
        "depend on when the run ends");
  } else if (averages.duration > 0 && averages.steadiness == Steadiness::too_short) {
    notes.emplace_back(
        "the averages have no error bars, because the measured time is too short beside the system's slowest "
        "relaxation; run for longer");
  }
  const TurnoverState& turnover = engine.state().turnover;
  for (std::size_t source = 0; source < turnover.feeds.size(); ++source) {
    if (!turnover.feeds[source].is_blocked) continue;
    const bool recycles = engine.conditions().sources[source].recycles;
    notes.push_back(fmt::format(
        "source {}, counted from 0, has no room: its region is full, and {:.0f} of its balls wait outside; use a "
        "larger region, or one where fewer balls are",
        source,
        recycles ? static_cast<double>(turnover.waiting.size()) : std::floor(turnover.feeds[source].owed + 1e-9)));
  }
  for (const AnalysisResult& result : analyses) {
    if (result.note.empty()) continue;
    const bool is_of_earlier_stage = find_analysis_kind(result.name)->name != result.name;
    notes.push_back(is_of_earlier_stage ? result.name + ": " + result.note : result.note);
  }
  return notes;
}

}  // namespace

AnalysisFigures figures_of(std::span<const AnalysisResult> analyses) {
  AnalysisFigures figures;
  for (const AnalysisKind& kind : analysis_kinds()) {
    for (const AnalysisFigure& figure : kind.figures) {
      std::optional<Estimate>& value = figures.emplace_back(&figure, std::nullopt).second;
      if (const auto mean = find_figure(analyses, kind.name, figure.array))
        value = Estimate{*mean, find_figure(analyses, kind.name, figure.array + "_error")};
    }
  }
  return figures;
}

ParticleSummary summarise(const ParticleEngine& engine, std::span<const AnalysisResult> analyses,
                          const StartReport& start, std::span<const std::string> species_names) {
  const Averages averages = engine.averages();
  ParticleSummary summary{.particles = engine.size(),
                          .dimensions = engine.box().dimensions,
                          .box_size = engine.bounds().size(),
                          .packing_fraction = engine.packing_fraction(),
                          .now = engine.observables(),
                          .averages = averages,
                          .measured_from = averages.start + averages.transient,
                          .notes = notes_on(engine, start, averages, analyses),
                          .state_hash = engine.state_hash()};
  for (std::size_t index = 0; index < start.placements.size(); ++index)
    summary.placements.emplace_back(species_names[index], start.placements[index]);
  if (engine.state().epoch.is_inelastic()) {
    if (engine.conditions().collisions.collapse_time || engine.collapse_time() > 0) {
      summary.collapse_time = engine.collapse_time();
    } else {
      summary.elastic_speed = engine.elastic_speed();
    }
  }
  summary.analysis_figures = figures_of(analyses);
  return summary;
}

StageSummary summarise_stage(const ParticleEngine& engine) {
  const Box& box = engine.box();
  const Observables now = engine.observables();
  const Averages averages = engine.averages();
  return {.time = now.time,
          .gravity = {box.gravity.begin(), box.gravity.begin() + box.dimensions},
          .packing_fraction = engine.packing_fraction(),
          .collisions = now.collisions,
          .temperature = now.temperature,
          .pressure = averages.pressure,
          .compressibility = averages.compressibility,
          .measured_from = averages.start + averages.transient};
}

}  // namespace carom
