#include "results/analysis_tables.hpp"

#include <algorithm>
#include <string_view>

#include "analysis/analysis_list.hpp"

namespace carom {
namespace {

using AxisNames = std::vector<std::string>;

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
  if (!hdf5::exists(root, "analysis")) return {};
  std::vector<std::string> names = hdf5::entries(hdf5::open(root, "analysis"));
  std::erase_if(names, [](const std::string& name) { return find_analysis_kind(name) == nullptr; });
  std::ranges::stable_sort(names, {}, rank_of_analysis);
  return names;
}

std::vector<AnalysisTable> analysis_tables(const hdf5::Handle& root) {
  std::vector<AnalysisTable> tables;
  for (const std::string& name : stored_analyses(root)) {
    const std::string path = "analysis/" + name;
    const hdf5::Handle group = hdf5::open(root, path);
    const std::vector<AxisNames> lists = widest_axes_in(group);
    const AxisNames main = hdf5::exists(group, "value") ? long_axes_of(hdf5::open(group, "value")) : AxisNames();
    for (const AxisNames& axes : lists)
      tables.push_back({lists.size() == 1 || axes == main ? name : name + "_" + axes.back(), path, axes});
  }
  constexpr std::string_view ending = "_bin";
  for (const AxisNames& axes : widest_axes_in(hdf5::open(root, "/"))) {
    if (axes.back().ends_with(ending) && rank_of_analysis(axes.back()) < analysis_kinds().size())
      tables.push_back({axes.back().substr(0, axes.back().size() - ending.size()), "/", axes});
  }
  std::ranges::sort(tables, {},
                    [](const AnalysisTable& table) { return std::pair(rank_of_analysis(table.name), table.name); });
  return tables;
}

}  // namespace carom
