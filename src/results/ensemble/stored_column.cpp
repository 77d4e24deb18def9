#include "results/ensemble/stored_column.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>
#include <utility>

#include "ensemble/column_shapes.hpp"
#include "results/hdf5/named_arrays.hpp"

namespace carom {
namespace {

/// Finds each stored frame among those of the `axis`. The last one lies at the end of the longest member, so it has no
/// place among the frames of a sweep with a longer member, unless it is a multiple of their interval.
AxisPlaces places_of_frames(const hdf5::Handle& scale, std::uint64_t count, const Axis& axis) {
  std::vector<double> times(count);
  hdf5::read_flat(scale, H5T_NATIVE_DOUBLE, times.data(), 0, count);
  AxisPlaces places;
  std::uint64_t next = 0;
  for (const double time : times) {
    const double rounding = 1e-14 * time;
    while (next < axis.size && axis.coordinate(next) < time - rounding) ++next;
    const bool is_there = next < axis.size && axis.coordinate(next) <= time + rounding;
    places.push_back(is_there ? std::optional(next++) : std::nullopt);
  }
  return places;
}

std::vector<std::string> stored_labels(const hdf5::Handle& dataset) {
  if (std::vector<std::string> labels = hdf5::texts_attribute(dataset, "labels"); !labels.empty()) return labels;
  std::istringstream words(hdf5::text_attribute(dataset, "flag_meanings").value_or(""));
  return {std::istream_iterator<std::string>(words), {}};
}

/// A table's labels are numbered as they first occur, so a new row can change the numbers of the old rows' labels.
void renumber_labels(const hdf5::Handle& dataset, const Column& column, std::span<double> values) {
  const std::vector<std::string> stored = stored_labels(dataset);
  std::vector<double> numbers;
  for (const std::string& label : stored) {
    std::size_t number = numbers.size();
    // A label that is spelt otherwise today, as those with spaces in format 1 are, keeps its number.
    if (number >= column.labels.size() || column.labels[number] != label) {
      const auto found = std::ranges::find(column.labels, label);
      if (found != column.labels.end()) number = static_cast<std::size_t>(found - column.labels.begin());
    }
    numbers.push_back(number < column.labels.size() ? static_cast<double>(number) : -1);
  }
  for (double& value : values) {
    if (value >= static_cast<double>(stored.size()))
      throw hdf5::Error(column.name + " has a value that stands for no label");
    if (value >= 0) value = numbers[static_cast<std::size_t>(value)];
  }
}

}  // namespace

std::optional<hdf5::Shape> stored_inner_shape(const hdf5::Handle& file, const Column& column) {
  const std::string path = column.group + "/" + column.name;
  if (!hdf5::exists(file, path)) return std::nullopt;
  const hdf5::Shape members = hdf5::shape_of(hdf5::open(file, "status"));
  const hdf5::Shape shape = hdf5::shape_of(hdf5::open(file, path));
  if (shape.size() != members.size() + column.inner.size() ||
      !std::ranges::equal(members, std::span(shape).first(members.size()))) {
    throw hdf5::Error(column.name + " has another shape than the scenario gives it");
  }
  return hdf5::Shape(shape.begin() + std::ssize(members), shape.end());
}

std::vector<double> read_stored_column(const hdf5::Handle& file, const Column& column, std::uint64_t first_row,
                                       std::size_t count) {
  const std::optional<hdf5::Shape> shape = stored_inner_shape(file, column);
  if (!shape) {
    const double missing = column.kind == ValueKind::bits ? 0 : std::numeric_limits<double>::quiet_NaN();
    std::vector<double> values(count * column.width(), missing);
    return values;
  }
  std::vector<AxisPlaces> places;
  for (const Axis& axis : column.inner) {
    const hsize_t size = (*shape)[places.size()];
    if (size > axis.size) throw hdf5::Error(column.name + " has another shape than the scenario gives it");
    places.push_back(axis.coordinate ? places_of_frames(hdf5::open(file, column.group + "/" + axis.name), size, axis)
                                     : leading_places(size));
  }
  const NamedArray array(hdf5::open(file, column.group + "/" + column.name), column.kind);
  const hsize_t width = hdf5::element_count(*shape);
  std::vector<double> values(count * width);
  array.read(first_row * width, values);
  if (column.kind == ValueKind::label) renumber_labels(array.dataset(), column, values);
  return in_shape_of(column, places, std::move(values), count);
}

}  // namespace carom
