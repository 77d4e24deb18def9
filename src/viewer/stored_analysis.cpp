#include "viewer/stored_analysis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "results/analysis_tables.hpp"
#include "results/particles/analysis_writer.hpp"

namespace carom::viewer {

std::size_t StoredAnalysis::Array::stride(std::size_t axis) const {
  std::size_t stride = 1;
  for (const Axis& later : std::span(axes).subspan(axis + 1)) stride *= later.length;
  return stride;
}

std::vector<double> StoredAnalysis::Array::read(std::size_t first, std::size_t count) const {
  std::vector<double> values(count);
  hdf5::read_flat(dataset, H5T_NATIVE_DOUBLE, values.data(), offset + first, count);
  return values;
}

StoredAnalysis::StoredAnalysis(const hdf5::Handle& file, std::string name, AnalysisPlace place)
    : root_(hdf5::open(file, "/")), name_(std::move(name)), place_(std::move(place)) {}

std::string StoredAnalysis::path_of(const std::string& array) const {
  if (place_.kind == AnalysisPlace::Kind::run) return "analysis/" + name_ + "/" + array;
  const std::string column = column_name(name_, array);
  return place_.kind == AnalysisPlace::Kind::member ? column : "statistics/" + column + "_mean";
}

StoredAnalysis::Axis StoredAnalysis::axis_of(const std::string& stored_name, std::size_t length) const {
  Axis axis{stored_name, length, std::vector<double>(length)};
  std::iota(axis.coordinates.begin(), axis.coordinates.end(), 0);
  if (is_short_axis(stored_name)) return axis;
  if (place_.kind != AnalysisPlace::Kind::run) {
    const std::string column = coordinate_column(root_, stored_name);
    if (!column.starts_with(name_ + "_")) return axis;
    axis.name = column.substr(name_.size() + 1);
  }
  hdf5::read_flat(hdf5::open(root_, path_of(axis.name)), H5T_NATIVE_DOUBLE, axis.coordinates.data(),
                  place_.index * length, length);
  const auto padding = std::ranges::find_if(axis.coordinates, [](double value) { return !std::isfinite(value); });
  axis.coordinates.erase(padding, axis.coordinates.end());
  return axis;
}

std::optional<StoredAnalysis::Array> StoredAnalysis::find(const std::string& array) const {
  if (array.empty() || !hdf5::exists(root_, path_of(array))) return std::nullopt;
  Array found{hdf5::open(root_, path_of(array))};
  const hdf5::Shape shape = hdf5::shape_of(found.dataset);
  const std::vector<std::string> names = hdf5::axes_of(found.dataset);
  if (names.size() != shape.size() || shape.size() <= place_.leading_axes) return std::nullopt;
  double size = 1;
  for (std::size_t axis = place_.leading_axes; axis < shape.size(); ++axis) {
    size *= static_cast<double>(shape[axis]);
    if (shape[axis] > 100'000'000 || size > 1e12) throw hdf5::Error("an analysis has an unexpected shape");
    found.axes.push_back(axis_of(names[axis], shape[axis]));
    if (found.axes.back().coordinates.empty()) return std::nullopt;
  }
  found.offset = place_.index * static_cast<std::uint64_t>(size);
  return found;
}

}  // namespace carom::viewer
