#include "viewer/analysis_data.hpp"

#include <fmt/format.h>

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "analysis/analysis_list.hpp"
#include "results/analysis_settings.hpp"
#include "results/analysis_tables.hpp"
#include "viewer/analysis_curves.hpp"
#include "viewer/analysis_maps.hpp"
#include "viewer/page.hpp"

namespace carom::viewer {
namespace {

/// Analyses in many stages must leave room for the frames or the members.
constexpr std::size_t analysis_budget = array_budget / 2;

/// What follows the title of a plot, to say that it is not of the last stage.
std::string stage_remark(const std::string& name, const AnalysisKind& kind, const Value& config) {
  if (name != kind.name) return ", stage " + name.substr(name.find_last_not_of("0123456789") + 1);
  const std::optional<AnalysisSettings> settings = settings_of_analysis(config, kind.name);
  return settings && settings->stage != last_stage_of(config) ? fmt::format(", stage {}", settings->stage) : "";
}

}  // namespace

std::size_t add_analyses(const hdf5::Handle& file, const Value& config, std::span<const AnalysisPlace> places,
                         std::span<const std::string> species_names, Json& data) {
  Json plots = Json::array();
  std::set<std::string> notes;
  std::size_t bytes = 0;
  for (const std::string& name : stored_analyses(file)) {
    const AnalysisKind& kind = *find_analysis_kind(name);
    std::vector<StoredAnalysis> sources;
    sources.reserve(places.size());
    for (const AnalysisPlace& place : places) sources.emplace_back(file, name, place);
    for (const AnalysisPlot& plot : kind.plots) {
      Json json = plot.is_map ? map_plot_of(plot, sources, notes) : curve_plot_of(plot, sources, species_names, notes);
      if (json.is_null()) continue;
      json["title"] = plot.title + stage_remark(name, kind, config);
      json["keys"] = places.front().keys;
      const std::size_t size = to_text(json).size() * 3 / 4;
      if (bytes + size > analysis_budget) {
        notes.insert(fmt::format("Reduced: the page has no room for all plots of {}.", shortened(name, 100)));
        break;
      }
      bytes += size;
      plots.push_back(std::move(json));
    }
  }
  data["analyses"] = std::move(plots);
  for (const std::string& note : notes) data["notes"].push_back(note);
  return bytes;
}

}  // namespace carom::viewer
