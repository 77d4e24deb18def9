#include "results/analysis_tables.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <tuple>

#include "analysis/analysis_list.hpp"

namespace carom {
namespace {

using AxisNames = std::vector<std::string>;

constexpr std::string_view bin_ending = "_bin";

/// An ensemble calls the main axis of an analysis after the analysis, so its file does not tell which column holds the
/// coordinates. It is the one that ends in one of these names.
constexpr std::array main_axis_names{"r", "k", "time", "speed", "position", "size", "relative_force", "x", "y", "z"};

std::string stem_of_axis(const std::string& axis) {
  return axis.ends_with(bin_ending) ? axis.substr(0, axis.size() - bin_ending.size()) : "";
}

/// Whether this is the whole name of a result, such as "order" or "order_stage0", and not that of one of its columns.
bool names_analysis(const std::string& name) {
  const AnalysisKind* const kind = find_analysis_kind(name);
  return kind != nullptr && name.find('_', kind->name.size() + 1) == std::string::npos;
}

AxisNames long_axes_of(const hdf5::Handle& dataset) {
  AxisNames axes = hdf5::axes_of(dataset);
  std::erase_if(axes, is_short_axis);
  return axes;
}

/// The lists of axes of a group's arrays, without those that are part of a longer one.
std::vector<AxisNames> widest_axes_in(const hdf5::Handle& group) {
  std::vector<AxisNames> lists;
  for (const std::string& name : hdf5::entries(group)) {
    const hdf5::Handle entry = hdf5::open(group, name);
    if (!hdf5::is_group(entry) && !hdf5::is_scale(entry)) lists.push_back(long_axes_of(entry));
  }
  std::ranges::stable_sort(lists, std::greater(), &AxisNames::size);
  std::vector<AxisNames> widest;
  for (const AxisNames& list : lists) {
    const auto holds_list = [&](const AxisNames& other) {
      return std::ranges::all_of(list, [&](const std::string& axis) { return std::ranges::count(other, axis) > 0; });
    };
    if (!list.empty() && std::ranges::none_of(widest, holds_list)) widest.push_back(list);
  }
  return widest;
}

/// The place in the list of the analysis whose name this begins with.
std::size_t rank_of_analysis(std::string_view name) {
  const auto owns_name = [&](const AnalysisKind& kind) { return name.starts_with(kind.name); };
  return static_cast<std::size_t>(std::ranges::find_if(analysis_kinds(), owns_name) - analysis_kinds().begin());
}

}  // namespace

std::vector<std::string> stored_analyses(const hdf5::Handle& root) {
  const bool is_run = hdf5::exists(root, "analysis");
  std::vector<std::string> names = hdf5::entries(hdf5::open(root, is_run ? "analysis" : "/"));
  if (!is_run) std::ranges::transform(names, names.begin(), stem_of_axis);
  std::erase_if(names, std::not_fn(names_analysis));
  std::ranges::sort(names, {}, [](const std::string& name) {
    // The last stage comes first, and the others follow in their order.
    return std::tuple(rank_of_analysis(name), name.size(), name);
  });
  return names;
}

std::string coordinate_column(const hdf5::Handle& root, const std::string& axis) {
  const auto runs_along_axis = [&](const std::string& column) {
    if (column.empty() || !hdf5::exists(root, column)) return false;
    const AxisNames axes = hdf5::axes_of(hdf5::open(root, column));
    return !axes.empty() && axes.back() == axis;
  };
  const std::string stem = stem_of_axis(axis);
  if (!names_analysis(stem)) return runs_along_axis(stem) ? stem : "";
  for (const char* name : main_axis_names) {
    if (runs_along_axis(stem + "_" + name)) return stem + "_" + name;
  }
  return "";
}

std::vector<AnalysisTable> analysis_tables(const hdf5::Handle& root) {
  std::vector<AnalysisTable> tables;
  for (const std::string& name : hdf5::exists(root, "analysis") ? stored_analyses(root) : AxisNames()) {
    const std::string path = "analysis/" + name;
    const hdf5::Handle group = hdf5::open(root, path);
    const std::vector<AxisNames> lists = widest_axes_in(group);
    const AxisNames main = hdf5::exists(group, "value") ? long_axes_of(hdf5::open(group, "value")) : AxisNames();
    for (const AxisNames& axes : lists)
      tables.push_back({lists.size() == 1 || axes == main ? name : name + "_" + axes.back(), path, axes});
  }
  for (const AxisNames& axes : widest_axes_in(hdf5::open(root, "/"))) {
    if (axes.back().ends_with(bin_ending) && rank_of_analysis(axes.back()) < analysis_kinds().size())
      tables.push_back({stem_of_axis(axes.back()), "/", axes});
  }
  std::ranges::sort(tables, {},
                    [](const AnalysisTable& table) { return std::pair(rank_of_analysis(table.name), table.name); });
  return tables;
}

}  // namespace carom
