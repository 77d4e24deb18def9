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

/// The coordinates of each axis, and then the result's own arrays.
std::vector<AnalysisResult::Array> all_arrays(const AnalysisResult& result) {
  std::vector<AnalysisResult::Array> arrays;
  arrays.reserve(result.axes.size() + result.arrays.size());
  for (const AnalysisResult::Axis& axis : result.axes) arrays.push_back({axis.name, {axis.name}, axis.coordinates});
  arrays.insert(arrays.end(), result.arrays.begin(), result.arrays.end());
  return arrays;
}

bool fits_into(const AnalysisResult& result, const AnalysisResult& room) {
  const auto length = [](const AnalysisResult::Axis& axis) { return axis.coordinates.size(); };
  return result.species <= room.species &&
         std::ranges::equal(result.axes, room.axes, std::less_equal(), length, length);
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

}  // namespace

void AnalysisColumns::make_room(std::span<const AnalysisResult> results) {
  if (shapes_.empty()) shapes_.assign(results.begin(), results.end());
  for (std::size_t index = 0; index < std::min(shapes_.size(), results.size()); ++index) {
    AnalysisResult& shape = shapes_[index];
    const AnalysisResult& result = results[index];
    shape.species = std::max(shape.species, result.species);
    for (std::size_t axis = 0; axis < std::min(shape.axes.size(), result.axes.size()); ++axis) {
      std::vector<double>& coordinates = shape.axes[axis].coordinates;
      coordinates.resize(std::max(coordinates.size(), result.axes[axis].coordinates.size()));
    }
  }
}

void AnalysisColumns::check_room(std::span<const AnalysisResult> results) const {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const AnalysisResult& result = results[index];
    if (index < shapes_.size() && fits_into(result, shapes_[index])) continue;
    std::vector<std::size_t> bins;
    bins.reserve(result.axes.size());
    for (const AnalysisResult::Axis& axis : result.axes) bins.push_back(axis.coordinates.size());
    throw RunError(fmt::format(
        "its analysis {} has {} bins and {} species, more than the file has room for; give all members the same",
        result.name, fmt::join(bins, " x "), result.species));
  }
}

void AnalysisColumns::add_to(EnsembleLayout& layout) const {
  for (const AnalysisResult& shape : shapes_) {
    const std::size_t last_coordinates = layout.columns.size() + shape.axes.size() - 1;
    for (const AnalysisResult::Array& array : all_arrays(shape)) {
      const bool has_last_axis = !array.axes.empty() && array.axes.back() == shape.axes.back().name;
      layout.columns.push_back({{column_name(shape.name, array.name)},
                                "",
                                column_axes(shape, array),
                                has_last_axis ? std::optional(last_coordinates) : std::nullopt,
                                shape.binning});
    }
  }
}

void AnalysisColumns::fill_row(std::span<const AnalysisResult> results, std::span<std::vector<double>> columns,
                               std::size_t row) const {
  auto column = columns.begin();
  for (std::size_t index = 0; index < std::min(shapes_.size(), results.size()); ++index) {
    for (const AnalysisResult::Array& array : all_arrays(results[index])) {
      const std::vector<std::size_t> room = shapes_[index].shape_of(array);
      const std::size_t width = std::reduce(room.begin(), room.end(), std::size_t{1}, std::multiplies());
      copy_into_corner(array.values, results[index].shape_of(array), room,
                       std::span(*column++).subspan(row * width, width));
    }
  }
}

}  // namespace carom
