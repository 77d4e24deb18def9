#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "analysis/analysis_list.hpp"
#include "results/particles/trajectory.hpp"
#include "viewer/frame_packer.hpp"
#include "viewer/page.hpp"
#include "viewer/result_data.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {
namespace {

/// The bytes of a page that are left for frames, after the plots and the obstacles.
constexpr std::size_t frame_budget = array_budget - 1'500'000;

std::vector<std::uint64_t> frames_to_show(const Trajectory& trajectory, const FramePacker& packer, Json& notes) {
  const std::size_t count = trajectory.frames();
  if (!trajectory.has("position")) {
    const bool has_last = trajectory.has("position", count - 1);
    notes.push_back(fmt::format("The frames hold no positions{}; output.fields keeps them.",
                                has_last ? ", so only the final state is shown" : ""));
    return has_last ? std::vector<std::uint64_t>{count - 1} : std::vector<std::uint64_t>();
  }
  // The second bound limits the time that reading the frames takes.
  const std::size_t most = std::clamp<std::size_t>(
      std::min(frame_budget / packer.bytes_a_frame(), 200'000'000 / trajectory.size()), 2, 5000);
  if (count > most) {
    notes.push_back(
        fmt::format("Reduced: {} of the {} frames are shown, evenly spread.", grouped(most), grouped(count)));
  }
  return spread_indices(count, most);
}

/// Draws the plots that an analysis declares from its stored table. The table's first columns are the coordinates of
/// its axes, and its rows run along the last axis fastest. So each curve is a stretch of rows in one column.
class AnalysisPlotter {
 public:
  AnalysisPlotter(ResultTable& table, const std::vector<std::string>& species_names)
      : table_(table),
        species_names_(species_names),
        last_axis_(table.axes().size() - 1),
        length_(table.axes().back()),
        points_(spread_indices(length_, most_points)),
        stretches_(spread_indices(all_stretches(), most_stretches)) {}

  /// Tells what is too much to show.
  void add_notes(const std::string& name, Json& notes) const {
    const auto add = [&](std::uint64_t shown, std::uint64_t all, const char* things) {
      if (shown == all) return;
      notes.push_back(fmt::format("Reduced: the plots show {} of the {} {} of {}, evenly spread.", grouped(shown),
                                  grouped(all), things, name));
    };
    add(points_.size(), length_, "bins");
    add(stretches_.size(), all_stretches(), "curves");
  }

  Json json_of(const AnalysisPlot& plot) {
    Json curves = Json::array();
    if (last_axis_ == 0 && species_names_.size() > 1 && species_names_.size() <= most_species)
      add_species_curves(plot.array_by_species, curves);
    if (curves.empty()) {
      for (const std::uint64_t stretch : stretches_) add_curve(plot.arrays.front(), stretch, label_of(stretch), curves);
    }
    return {{"title", plot.title},
            {"axisTitle", plot.axis_title.empty() ? axis_name(last_axis_) : plot.axis_title},
            {"isLog", plot.style == AnalysisPlot::Style::logarithmic},
            {"coordinates", values_of(last_axis_, 0)},
            {"curves", curves}};
  }

 private:
  static constexpr std::uint64_t most_points = 1000;
  static constexpr std::uint64_t most_stretches = 8;
  static constexpr std::size_t most_species = 4;

  [[nodiscard]] std::uint64_t all_stretches() const { return length_ > 0 ? table_.rows() / length_ : 0; }
  [[nodiscard]] std::string axis_name(std::size_t axis) const { return shortened(table_.columns()[axis].name(), 200); }

  double number_at(std::uint64_t row, std::size_t column) {
    const TableColumn::Cell cell = table_.cell(row, column);
    if (!std::holds_alternative<double>(cell)) throw hdf5::Error("an analysis holds other values than real numbers");
    return std::get<double>(cell);
  }

  Json values_of(std::size_t column, std::uint64_t stretch) {
    std::vector<double> values(stretches_.empty() ? 0 : points_.size());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = number_at(stretch * length_ + points_[k], column);
    return packed(values);
  }

  /// Gives the coordinates along the other axes, as in "k = 7.2".
  std::string label_of(std::uint64_t stretch) {
    std::string label;
    for (std::size_t axis = 0; axis < last_axis_; ++axis)
      label += fmt::format("{}{} = {:.4g}", axis > 0 ? ", " : "", axis_name(axis), number_at(stretch * length_, axis));
    return label.empty() ? "all" : label;
  }

  /// Does nothing if the table has no such column.
  void add_curve(const std::string& name, std::uint64_t stretch, const std::string& label, Json& curves) {
    const auto column = std::ranges::find(table_.columns(), name, &TableColumn::name);
    if (column == table_.columns().end()) return;
    curves.push_back(
        {{"label", shortened(label, 200)}, {"values", values_of(column - table_.columns().begin(), stretch)}});
  }

  /// The table spreads the array over a column for each species, or for each pair if it has two species axes.
  void add_species_curves(const std::string& array, Json& curves) {
    for (auto first = species_names_.begin(); first != species_names_.end(); ++first) {
      add_curve(fmt::format("{}_{}", array, *first), 0, *first, curves);
      for (auto second = first; second != species_names_.end(); ++second) {
        add_curve(fmt::format("{}_{}_{}", array, *first, *second), 0, fmt::format("{} and {}", *first, *second),
                  curves);
      }
    }
  }

  ResultTable& table_;
  const std::vector<std::string>& species_names_;
  std::size_t last_axis_;
  std::uint64_t length_;
  /// The indices along the last axis, and the stretches of rows, that are shown.
  std::vector<std::uint64_t> points_;
  std::vector<std::uint64_t> stretches_;
};

void add_plots(const std::vector<RunPart>& parts, const std::vector<std::string>& species_names, Json& data) {
  ResultTable observables(parts, "observables");
  data["observables"] = thinned_columns_of(observables, 2000, "samples of the observables", data["notes"]);
  data["analyses"] = Json::array();
  for (const std::string& name : table_names(parts)) {
    const AnalysisKind* const kind = find_analysis_kind(name);
    if (kind == nullptr) continue;
    ResultTable table(parts, name);
    AnalysisPlotter plotter(table, species_names);
    plotter.add_notes(name, data["notes"]);
    for (const AnalysisPlot& plot : kind->plots) data["analyses"].push_back(plotter.json_of(plot));
  }
}

}  // namespace

void add_particle_run(const std::vector<RunPart>& parts, Json& data) {
  const Trajectory trajectory(parts);
  if (trajectory.size() == 0) throw hdf5::Error("it has no particles");
  const auto reader_of = [&](std::size_t frame) {
    return [&, frame](std::size_t first, std::span<Particle> into) { trajectory.read(frame, first, into); };
  };
  FramePacker packer(trajectory.box(), trajectory.size(), reader_of(0));
  const hdf5::Handle file = hdf5::open_file(parts.front().path.string());
  packer.describe(trajectory.species_names(), read_obstacle_rows(hdf5::open(file, "parameters")), data);

  Json frames = Json::array();
  for (const std::uint64_t frame : frames_to_show(trajectory, packer, data["notes"])) {
    frames.push_back(packer.pack(trajectory.time(frame), trajectory.bounds(frame), trajectory.has("velocity", frame),
                                 reader_of(frame)));
  }
  data["frames"] = std::move(frames);
  add_plots(parts, trajectory.species_names(), data);
}

}  // namespace carom::viewer
