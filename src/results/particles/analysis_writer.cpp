#include "results/particles/analysis_writer.hpp"

#include "results/hdf5/named_arrays.hpp"

namespace carom {
namespace {

/// The axes of an array in a particle run. They refer to the coordinates in `result`.
std::vector<Axis> dataset_axes(const AnalysisResult& result, const AnalysisResult::Array& array) {
  std::vector<Axis> axes;
  for (const std::string& name : array.axes) {
    const AnalysisResult::Axis* const own = result.find_axis(name);
    if (own == nullptr) {
      axes.push_back({{name, ValueKind::integer}, result.shape_of(array)[axes.size()]});
    } else {
      axes.push_back({{name}, own->coordinates.size(), [own](std::uint64_t bin) { return own->coordinates[bin]; }});
    }
  }
  return axes;
}

}  // namespace

void create_analyses(const hdf5::Handle& root, std::span<const AnalysisResult> results) {
  if (results.empty()) return;
  const hdf5::Handle parent = hdf5::create_group(root, "analysis");
  for (const AnalysisResult& result : results) {
    NamedArrays group(hdf5::create_group(parent, result.name));
    for (const AnalysisResult::Array& array : result.arrays) group.add({array.name}, dataset_axes(result, array));
  }
}

void write_analyses(const hdf5::Handle& root, std::span<const AnalysisResult> results) {
  for (const AnalysisResult& result : results) {
    const hdf5::Handle group = hdf5::open(root, "analysis/" + result.name);
    for (const AnalysisResult::Axis& axis : result.axes)
      hdf5::write(hdf5::open(group, axis.name), H5T_NATIVE_DOUBLE, axis.coordinates.data());
    for (const AnalysisResult::Array& array : result.arrays)
      hdf5::write(hdf5::open(group, array.name), H5T_NATIVE_DOUBLE, array.values.data());
  }
}

std::string column_name(const std::string& analysis, const std::string& array) {
  return array == "value" ? analysis : analysis + "_" + array;
}

std::vector<Axis> column_axes(const AnalysisResult& result, const AnalysisResult::Array& array) {
  std::vector<Axis> axes = dataset_axes(result, array);
  for (Axis& axis : axes) {
    if (is_short_axis(axis.name)) continue;
    const std::string stem = axis.name == result.axes.back().name ? result.name : result.name + "_" + axis.name;
    axis = {{stem + "_bin", ValueKind::integer}, axis.size};
  }
  return axes;
}

}  // namespace carom
