#include "viewer/analysis_curves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "viewer/page.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {
namespace {

constexpr std::uint64_t most_points = 1000;
constexpr std::uint64_t most_curves = 10;
constexpr std::size_t most_species = 4;

std::string with_part(const std::string& label, const std::string& part, const char* separator = ", ") {
  return label.empty() || part.empty() ? label + part : label + separator + part;
}

/// Gathers the curves of one plot.
class CurveGatherer {
 public:
  CurveGatherer(const AnalysisPlot& plot, std::span<const std::string> species_names, std::set<std::string>& notes)
      : plot_(plot), species_names_(species_names), notes_(notes) {}

  void add(const StoredAnalysis& source) {
    if (species_names_.size() > 1 && species_names_.size() <= most_species) {
      add_array(source, plot_.array_by_species, "");
      if (!curves_.empty()) return;
    }
    for (const std::string& array : plot_.arrays) {
      std::string words = array == "value" ? source.name().substr(0, source.name().find("_stage")) : array;
      std::ranges::replace(words, '_', ' ');
      add_array(source, array, plot_.arrays.size() > 1 ? words : "");
    }
  }

  [[nodiscard]] Json json() const {
    if (curves_.empty()) return nullptr;
    return {{"axisTitle", plot_.axis_title.empty() ? shortened(axis_name_, 200) : plot_.axis_title},
            {"isLogX", is_log_x()},
            {"isLogY", is_log_y()},
            {"curves", curves_}};
  }

 private:
  /// One curve of an array: where its values begin, and its coordinates along the other axes in words.
  struct Row {
    std::size_t first = 0;
    std::string label;
    bool is_repeated = false;
  };

  [[nodiscard]] bool is_log_x() const { return plot_.style != AnalysisPlot::Style::linear; }
  [[nodiscard]] bool is_log_y() const { return plot_.style == AnalysisPlot::Style::logarithmic; }

  [[nodiscard]] std::string words_for(const StoredAnalysis::Axis& axis, std::size_t index) const {
    if (axis.name == component_axis && index < 3) return {"xyz"[index]};
    if (is_short_axis(axis.name) && index < species_names_.size()) return shortened(species_names_[index], 100);
    return fmt::format("{} = {:.4g}", shortened(axis.name, 100), axis.coordinates[index]);
  }

  /// `number` counts through the combinations of all axes but the one that the curves run `along`.
  [[nodiscard]] Row row_of(const StoredAnalysis::Array& array, std::size_t along, std::uint64_t number) const {
    Row row;
    std::optional<std::size_t> other_species;
    for (std::size_t k = array.axes.size(); k-- > 0;) {
      if (k == along) continue;
      const StoredAnalysis::Axis& axis = array.axes[k];
      const std::size_t index = number % axis.coordinates.size();
      number /= axis.coordinates.size();
      row.first += index * array.stride(k);
      const bool is_pair = axis.name == species_axis && other_species;
      row.label = with_part(words_for(axis, index), row.label, is_pair ? " and " : ", ");
      // An array over pairs of species is symmetric.
      if (is_pair && other_species < index) row.is_repeated = true;
      if (axis.name == other_species_axis) other_species = index;
    }
    return row;
  }

  void add_array(const StoredAnalysis& source, const std::string& name, const std::string& quantity) {
    const std::optional<StoredAnalysis::Array> array = source.find(name);
    if (!array) return;
    std::size_t along = array->axes.size() - 1;
    if (along > 0 && array->axes[along].name == component_axis) --along;
    const StoredAnalysis::Axis& axis = array->axes[along];
    axis_name_ = axis.name;
    std::uint64_t rows = 1;
    for (const StoredAnalysis::Axis& other : array->axes) rows *= &other == &axis ? 1 : other.coordinates.size();
    const std::uint64_t most_rows = name == plot_.array_by_species ? most_species * most_species : most_curves;
    const std::vector<std::uint64_t> points = spread_indices(axis.coordinates.size(), most_points);
    note_reduction(source, most_rows, rows, "curves");
    note_reduction(source, points.size(), axis.coordinates.size(), "bins");

    for (const std::uint64_t number : spread_indices(rows, most_rows)) {
      const Row row = row_of(*array, along, number);
      if (row.is_repeated) continue;
      const std::vector<double> values = array->read(row.first, points.back() * array->stride(along) + 1);
      std::vector<double> xs;
      std::vector<double> ys;
      for (const std::uint64_t point : points) {
        xs.push_back(axis.coordinates[point]);
        ys.push_back(values[point * array->stride(along)]);
      }
      add_curve(source.place(), with_part(quantity, row.label), xs, ys);
    }
  }

  void add_curve(const AnalysisPlace& place, const std::string& quantity, std::span<const double> xs,
                 std::span<const double> ys) {
    bool has_point = false;
    for (std::size_t k = 0; k < xs.size(); ++k)
      has_point = has_point || (std::isfinite(ys[k]) && (!is_log_x() || xs[k] > 0) && (!is_log_y() || ys[k] > 0));
    if (!has_point) return;
    // Colours tell the grid's points apart, so the page shows one of their quantities at a time.
    const std::string& label = place.label.empty() ? quantity : place.label;
    curves_.push_back({{"label", label.empty() ? "all" : label},
                       {"choice", place.label.empty() ? "" : quantity},
                       {"coordinates", packed(xs)},
                       {"values", packed(ys)}});
  }

  void note_reduction(const StoredAnalysis& source, std::uint64_t shown, std::uint64_t all, const char* things) {
    if (shown >= all) return;
    notes_.insert(fmt::format("Reduced: the plots show {} of the {} {} of {}, evenly spread.", grouped(shown),
                              grouped(all), things, source.name()));
  }

  const AnalysisPlot& plot_;
  std::span<const std::string> species_names_;
  std::set<std::string>& notes_;
  std::string axis_name_;
  std::vector<Json> curves_;
};

}  // namespace

Json curve_plot_of(const AnalysisPlot& plot, std::span<const StoredAnalysis> sources,
                   std::span<const std::string> species_names, std::set<std::string>& notes) {
  CurveGatherer gatherer(plot, species_names, notes);
  for (const StoredAnalysis& source : sources) gatherer.add(source);
  return gatherer.json();
}

}  // namespace carom::viewer
