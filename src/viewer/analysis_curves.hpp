#pragma once

#include <set>
#include <span>
#include <string>

#include "analysis/analysis_kind.hpp"
#include "run/report.hpp"
#include "viewer/stored_analysis.hpp"

namespace carom::viewer {

/// Packs a plot of curves, as the `CurvePlot` of page/types.d.ts, or returns null if no curve has a value to show.
/// `sources` holds a run's analysis, or that of each grid point that is shown. What is left out is told in `notes`.
Json curve_plot_of(const AnalysisPlot& plot, std::span<const StoredAnalysis> sources,
                   std::span<const std::string> species_names, std::set<std::string>& notes);

}  // namespace carom::viewer
