#include "run/ensemble/analysis_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "carom/core/error.hpp"
#include "results/particles/analysis_writer.hpp"

namespace carom {
namespace {

bool is_kept(const AnalysisResult::Array& array, const AnalysisResult& result) {
  return std::ranges::none_of(array.axes, [&](const std::string& name) {
    const AnalysisResult::Axis* const axis = result.find_axis(name);
    return axis != nullptr && axis->is_list;
  });
}

/// The coordinates of each axis as arrays, and then the result's own arrays. Lists of particles or pairs are left out.
AnalysisResult with_columns(const AnalysisResult& whole) {
  AnalysisResult result{.name = whole.name};
  result.species = whole.species;
  result.dimensions = whole.dimensions;
  for (const AnalysisResult::Axis& axis : whole.axes) {
    if (axis.is_list) continue;
    result.axes.push_back(axis);
    result.arrays.push_back({axis.name, {axis.name}, axis.coordinates});
  }
  std::ranges::copy_if(whole.arrays, std::back_inserter(result.arrays),
                       [&](const AnalysisResult::Array& array) { return is_kept(array, whole); });
  return result;
}

bool fits_into(const AnalysisResult& result, const AnalysisResult& room) {
  return std::ranges::all_of(result.arrays, [&](const AnalysisResult::Array& array) {
    const AnalysisResult::Array* const place = room.find_array(array.name);
    return place != nullptr && place->axes == array.axes &&
           std::ranges::equal(result.shape_of(array), room.shape_of(array), std::less_equal());
  });
}

/// Copies an array of the shape `own` into the corner of a larger one, of the shape `room`.
void copy_into_corner(std::span<const double> values, std::span<const std::size_t> own,
                      std::span<const std::size_t> room, std::span<double> into) {
  if (own.size() <= 1) {
    std::ranges::copy(values, into.begin());
    return;
  }
  for (std::size_t row = 0; row < own.front(); ++row) {
    const std::size_t own_stride = values.size() / own.front();
    const std::size_t stride = into.size() / room.front();
    copy_into_corner(values.subspan(row * own_stride, own_stride), own.subspan(1), room.subspan(1),
                     into.subspan(row * stride, stride));
  }
}

void widen(AnalysisResult& shape, const AnalysisResult& result) {
  shape.species = std::max(shape.species, result.species);
  shape.dimensions = std::max(shape.dimensions, result.dimensions);
  for (AnalysisResult::Axis& axis : shape.axes) {
    if (const AnalysisResult::Axis* const own = result.find_axis(axis.name))
      axis.coordinates.resize(std::max(axis.coordinates.size(), own->coordinates.size()));
  }
  const auto is_known = [&](const std::string& axis) {
    return is_short_axis(axis) || shape.find_axis(axis) != nullptr;
  };
  for (const AnalysisResult::Array& array : result.arrays) {
    if (shape.find_array(array.name) == nullptr && std::ranges::all_of(array.axes, is_known))
      shape.arrays.push_back({array.name, array.axes});
  }
}

}  // namespace

void AnalysisColumns::make_room(std::span<const AnalysisResult> results) {
  for (const AnalysisResult& whole : results) {
    const AnalysisResult result = with_columns(whole);
    if (std::ranges::count(shapes_, result.name, &AnalysisResult::name) == 0)
      shapes_.push_back({.axes = result.axes, .name = result.name});
    AnalysisResult& shape = *std::ranges::find(shapes_, result.name, &AnalysisResult::name);
    widen(shape, result);
    if (!fits_into(result, shape)) clash_ = result.name;
  }
}

void AnalysisColumns::check_room(std::span<const AnalysisResult> results) const {
  for (const AnalysisResult& whole : results) {
    const AnalysisResult result = with_columns(whole);
    const auto shape = std::ranges::find(shapes_, result.name, &AnalysisResult::name);
    if (shape != shapes_.end() && fits_into(result, *shape)) continue;
    std::vector<std::size_t> bins;
    bins.reserve(result.axes.size());
    for (const AnalysisResult::Axis& axis : result.axes) bins.push_back(axis.coordinates.size());
    throw RunError(fmt::format(
        "its analysis {} has {} bins and {} species, more than the file has room for; give all members the same",
        result.name, fmt::join(bins, " x "), result.species));
  }
}

void AnalysisColumns::add_to(EnsembleLayout& layout) const {
  if (!clash_.empty()) {
    throw InputError(fmt::format(
        "analysis.{} has more axes in some members than in others; give all a list of as many bins", clash_));
  }
  for (const AnalysisResult& shape : shapes_) {
    const std::size_t first = layout.columns.size();
    for (const AnalysisResult::Array& array : shape.arrays) {
      Column column{{column_name(shape.name, array.name)}, "", column_axes(shape, array)};
      const AnalysisResult::Axis* const last = array.axes.empty() ? nullptr : shape.find_axis(array.axes.back());
      if (last != nullptr && last->binning) {
        column.coordinates = first + static_cast<std::size_t>(last - shape.axes.data());
        column.binning = *last->binning;
      }
      layout.columns.push_back(std::move(column));
    }
  }
}

void AnalysisColumns::fill_row(std::span<const AnalysisResult> results, std::span<std::vector<double>> columns,
                               std::size_t row) const {
  for (const AnalysisResult& shape : shapes_) {
    const auto whole = std::ranges::find(results, shape.name, &AnalysisResult::name);
    const AnalysisResult result = whole == results.end() ? AnalysisResult() : with_columns(*whole);
    for (const AnalysisResult::Array& array : result.arrays) {
      const std::vector<std::size_t> room = shape.shape_of(array);
      const std::size_t width = std::reduce(room.begin(), room.end(), std::size_t{1}, std::multiplies());
      std::vector<double>& column = columns[shape.find_array(array.name) - shape.arrays.data()];
      copy_into_corner(array.values, result.shape_of(array), room, std::span(column).subspan(row * width, width));
    }
    columns = columns.subspan(shape.arrays.size());
  }
}

}  // namespace carom
