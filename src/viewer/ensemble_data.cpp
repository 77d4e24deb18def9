#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <utility>
#include <variant>

#include "core/random.hpp"
#include "results/analysis_tables.hpp"
#include "viewer/analysis_data.hpp"
#include "viewer/page.hpp"
#include "viewer/result_data.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {
namespace {

/// The axis lengths of a smaller grid with at most `most` members. Short axes stay whole, and the long ones share what
/// is left.
std::vector<std::uint64_t> reduced_lengths(const std::vector<std::uint64_t>& lengths, std::uint64_t most) {
  std::vector<std::size_t> shortest_first(lengths.size());
  std::iota(shortest_first.begin(), shortest_first.end(), 0);
  std::ranges::sort(shortest_first, {}, [&](std::size_t axis) { return lengths[axis]; });
  std::vector<std::uint64_t> reduced(lengths.size());
  for (auto left = static_cast<double>(lengths.size()); const std::size_t axis : shortest_first) {
    const double share = std::pow(static_cast<double>(most), 1 / left--) + 1e-6;
    reduced[axis] = std::clamp<std::uint64_t>(static_cast<std::uint64_t>(share), 1, lengths[axis]);
    most /= reduced[axis];
  }
  return reduced;
}

/// Picks one index at random from each of `count` equal stretches. The rows of a table of members often repeat a
/// pattern, which evenly spaced indices could alias with.
std::vector<std::uint64_t> scattered_indices(std::uint64_t length, std::uint64_t count) {
  RandomStream random(1, Purpose::member_draw, 0);
  std::vector<std::uint64_t> indices(count);
  for (std::uint64_t k = 0; k < count; ++k) {
    const std::uint64_t first = k * length / count;
    indices[k] = first + random.below((k + 1) * length / count - first);
  }
  return indices;
}

std::vector<std::uint64_t> members_to_show(const ResultTable& table, std::size_t budget, Json& notes) {
  const std::vector<std::uint64_t>& lengths = table.axes();
  const std::uint64_t most = budget / sizeof(double) / table.columns().size();
  if (table.rows() <= most) return spread_indices(table.rows(), most);
  const std::vector<std::uint64_t> reduced = reduced_lengths(lengths, most);
  std::vector<std::uint64_t> members{0};
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    const auto choose = table.columns()[axis].name() == "member" ? scattered_indices : spread_indices;
    const std::vector<std::uint64_t> indices = choose(lengths[axis], reduced[axis]);
    for (const std::uint64_t outer : std::exchange(members, {})) {
      for (const std::uint64_t index : indices) members.push_back(outer * lengths[axis] + index);
    }
  }
  std::erase_if(members, [&](std::uint64_t member) { return member >= table.rows(); });
  notes.push_back(fmt::format(
      "Reduced: the plots are of {} of the {} members, spread evenly along each axis, so they can miss a rare outcome.",
      grouped(members.size()), grouped(table.rows())));
  return members;
}

/// Whether a column is a key that the ensemble varies.
bool is_input(const std::string& name, const Value& config) {
  const Value* const parameters = config.find("parameters");
  return name.find('.') != std::string::npos || name == "t_end" || name == "tolerance" || name == "measure_from" ||
         (parameters != nullptr && parameters->find(name) != nullptr);
}

/// Names a point of the grid by the first `axes` columns of one of its members. An axis with one value is left out.
void name_point(ResultTable& table, std::size_t axes, std::uint64_t member, AnalysisPlace& place) {
  std::vector<std::string> keys;
  std::vector<std::string> values;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (table.axes()[axis] == 1) continue;
    const TableColumn::Cell cell = table.cell(member, axis);
    keys.push_back(table.columns()[axis].name());
    values.push_back(std::holds_alternative<double>(cell)
                         ? fmt::format("{:.8g}", std::get<double>(cell))
                         : std::visit([](auto other) { return fmt::to_string(other); }, cell));
  }
  place.keys = shortened(fmt::to_string(fmt::join(keys, ", ")), 300);
  place.label = shortened(fmt::to_string(fmt::join(values, ", ")), 300);
}

/// The points of the grid at which one of the first `counted` replicas is done.
std::vector<std::uint64_t> points_with_results(ResultTable& table, std::uint64_t replicas, std::uint64_t counted) {
  const auto status = std::ranges::find(table.columns(), "status", &TableColumn::name);
  if (status == table.columns().end()) return {};
  const auto column = static_cast<std::size_t>(status - table.columns().begin());
  const TableColumn::Cell done = std::string_view("done");
  std::vector<std::uint64_t> points;
  for (std::uint64_t member = 0; member < table.rows(); ++member) {
    const std::uint64_t point = member / replicas;
    const bool is_listed = !points.empty() && points.back() == point;
    if (!is_listed && member % replicas < counted && table.cell(member, column) == done) points.push_back(point);
  }
  return points;
}

/// Chooses the few points of the grid whose analyses are shown.
std::vector<AnalysisPlace> points_to_show(const hdf5::Handle& file, bool is_complete, ResultTable& table, Json& notes) {
  constexpr std::uint64_t most = 6;
  if (table.rows() == 0 || stored_analyses(file).empty()) return {};
  const std::size_t axes = table.axes().size();
  const bool has_replicas = axes > 0 && table.columns()[axes - 1].name() == "replica";
  const std::uint64_t replicas = has_replicas ? table.axes().back() : 1;
  const std::size_t grid_axes = axes - (has_replicas ? 1 : 0);
  const bool has_means = has_replicas && is_complete && hdf5::exists(file, "statistics");
  const std::vector<std::uint64_t> points = points_with_results(table, replicas, has_means ? replicas : 1);
  if (points.size() > most) {
    notes.push_back(fmt::format("Reduced: the analyses are those of {} of the {} points of the grid, evenly spread.",
                                most, grouped(points.size())));
  }
  if (replicas > 1 && !has_means)
    notes.push_back("The analyses are those of the first replica; the means are found when the run is complete.");
  std::vector<AnalysisPlace> places;
  for (const std::uint64_t index : spread_indices(points.size(), most)) {
    const std::uint64_t point = points[index];
    places.push_back(has_means ? AnalysisPlace{AnalysisPlace::Kind::mean_of_replicas, grid_axes, point}
                               : AnalysisPlace{AnalysisPlace::Kind::member, axes, point * replicas});
    name_point(table, grid_axes, point * replicas, places.back());
  }
  return places;
}

}  // namespace

void add_ensemble(const std::vector<RunPart>& parts, const Value& config, Json& data) {
  ResultTable table(parts, "members");
  std::vector<std::string> axes;
  std::vector<std::string> inputs;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    const std::string& name = table.columns()[column].name();
    if (column < table.axes().size()) axes.push_back(name);
    if (column >= table.axes().size() && is_input(name, config)) inputs.push_back(name);
  }
  const RunPart& part = shown_part(parts);
  const hdf5::Handle file = hdf5::open_file(part.path.string());
  const std::vector<AnalysisPlace> points = points_to_show(file, part.contents.complete, table, data["notes"]);
  const std::size_t used = add_analyses(file, config, points, {}, data);
  const std::vector<std::uint64_t> members = members_to_show(table, array_budget - used, data["notes"]);
  data.update({{"kind", "ensemble"}, {"axes", axes}, {"inputs", inputs}});
  data["members"] = columns_of(table, members);
}

}  // namespace carom::viewer
