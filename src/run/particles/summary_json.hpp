#pragma once

#include <span>
#include <vector>

#include "run/particles/particle_summary.hpp"
#include "run/report.hpp"

namespace carom {

/// The most text that the force on one obstacle adds to a summary, and that the note of one analysis does.
inline constexpr std::size_t summary_bytes_an_obstacle = 320;
inline constexpr std::size_t summary_bytes_an_analysis = 320;

/// The summary as it is stored, and as `--json` prints it. docs/commands.md lists the keys.
Json summary_json(const ParticleSummary& summary);

void add_analysis_figures(const AnalysisFigures& figures, Json& json);

/// A checkpoint holds the summaries of the stages so far as the text of this list.
Json stages_json(std::span<const StageSummary> stages);
std::vector<StageSummary> stages_from_json(const Json& list);

}  // namespace carom
