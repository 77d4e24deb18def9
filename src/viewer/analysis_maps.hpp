#pragma once

#include <set>
#include <span>
#include <string>

#include "analysis/analysis_kind.hpp"
#include "run/report.hpp"
#include "viewer/stored_analysis.hpp"

namespace carom::viewer {

/// Packs a field over time and space, as the `MapPlot` of page/types.d.ts, or returns null if there is none to show.
/// A field over one axis of space makes one picture of position against time. Any other makes a picture for each time
/// of a run, or one of the last time for each grid point of an ensemble. What is left out is told in `notes`.
Json map_plot_of(const AnalysisPlot& plot, std::span<const StoredAnalysis> sources, std::set<std::string>& notes);

}  // namespace carom::viewer
