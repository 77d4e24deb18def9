#include "formats/h5md/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/start_file.hpp"

namespace carom {
namespace {

/// The step at which each row of an element was written. H5MD either lists the steps, or gives an offset and a fixed
/// increment. A file may also leave them out, and then they are not known.
class H5mdSteps {
 public:
  explicit H5mdSteps(const hdf5::Handle& series) : rows_(H5mdFrame::rows_of(series)) {
    if (!hdf5::exists(series, "step")) return;
    dataset_ = hdf5::open(series, "step");
    const hdf5::Shape shape = hdf5::shape_of(dataset_);
    if (shape.empty()) {
      increment_ = hdf5::read_number<double>(dataset_);
      offset_ = static_cast<double>(hdf5::integer_attribute(dataset_, "offset").value_or(0));
    } else {
      rows_ = std::min(rows_, shape.front());
    }
  }

  [[nodiscard]] bool are_known() const { return dataset_.id() >= 0; }

  [[nodiscard]] std::optional<std::int64_t> at(hsize_t row) const {
    if (!are_known() || row >= rows_) return std::nullopt;
    if (!increment_) return hdf5::read_number<std::int64_t>(dataset_, row);
    const double step = offset_ + static_cast<double>(row) * *increment_;
    if (!(std::abs(step) < 0x1p62)) throw hdf5::Error("a step is too large");
    return static_cast<std::int64_t>(step);
  }

  /// Returns the last row that was written at or before `step`. H5MD requires the steps to increase, so this bisects.
  [[nodiscard]] std::optional<hsize_t> row_up_to(std::int64_t step) const {
    hsize_t low = 0;
    for (hsize_t high = rows_; low < high;) {
      const hsize_t middle = low + (high - low) / 2;
      if (at(middle) <= step) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low > 0 ? std::optional(low - 1) : std::nullopt;
  }

 private:
  hsize_t rows_;
  hdf5::Handle dataset_;
  std::optional<double> increment_;
  double offset_ = 0;
};

/// The first of a series of times or steps that a fixed increment gives.
double offset_of(const hdf5::Handle& increment) {
  if (H5Aexists(increment.id(), "offset") <= 0) return 0;
  const hdf5::Handle attribute(H5Aopen(increment.id(), "offset", H5P_DEFAULT));
  const hdf5::Handle space(H5Aget_space(attribute.id()));
  if (H5Sget_simple_extent_npoints(space.id()) != 1) throw hdf5::Error("an offset is not one number");
  double offset = 0;
  hdf5::check(H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, &offset));
  return offset;
}

H5mdSample sample_of(hdf5::Handle dataset, std::optional<hsize_t> row, const std::string& name) {
  hdf5::Shape shape = hdf5::shape_of(dataset);
  if (row && (shape.empty() || *row >= shape.front())) throw hdf5::Error("an element has too few frames");
  if (row) shape.erase(shape.begin());
  double count = 1;
  for (const hsize_t extent : shape) count *= static_cast<double>(extent);
  require_room_for(std::floor(count / 3), name);
  return {std::move(dataset), row, std::move(shape)};
}

}  // namespace

template <class Number>
std::vector<Number> H5mdSample::values() const {
  const hsize_t count = hdf5::element_count(shape);
  std::vector<Number> numbers(count);
  hdf5::read_flat(dataset, hdf5::type_of(numbers.data()), numbers.data(), row.value_or(0) * count, count);
  return numbers;
}

template std::vector<double> H5mdSample::values() const;
template std::vector<std::int64_t> H5mdSample::values() const;

H5mdFrame::H5mdFrame(const hdf5::Handle& group, const std::string& clock, hsize_t row, const hdf5::Handle* final_state,
                     const std::string& name, std::vector<std::string>& notes)
    : group_(group), row_(row), final_state_(final_state), name_(name), notes_(notes) {
  const hdf5::Handle element = hdf5::open(group, clock);
  rows_ = rows_of(element);
  if (hdf5::is_group(element)) step_ = H5mdSteps(element).at(row);
}

hsize_t H5mdFrame::rows_of(const hdf5::Handle& element) {
  if (!hdf5::is_group(element)) return 1;
  const hdf5::Shape shape = hdf5::shape_of(hdf5::open(element, "value"));
  return shape.empty() ? 0 : shape.front();
}

std::vector<double> H5mdFrame::stamps_of(const hdf5::Handle& element, const std::string& kind) {
  if (!hdf5::is_group(element) || !hdf5::exists(element, kind)) return {};
  const hdf5::Handle dataset = hdf5::open(element, kind);
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  if (shape.size() > 1) return {};
  const hsize_t rows = shape.empty() ? rows_of(element) : std::min(rows_of(element), shape.front());
  if (rows > INT32_MAX) throw hdf5::Error("it has too many frames");
  std::vector<double> stamps(rows);
  if (!shape.empty()) {
    if (rows > 0) hdf5::read_flat(dataset, H5T_NATIVE_DOUBLE, stamps.data(), 0, rows);
    return stamps;
  }
  const auto increment = hdf5::read_number<double>(dataset);
  const double offset = offset_of(dataset);
  for (std::size_t row = 0; row < rows; ++row) stamps[row] = offset + static_cast<double>(row) * increment;
  return stamps;
}

std::optional<H5mdSample> H5mdFrame::find(const std::string& path, bool may_be_earlier) const {
  if (final_state_ != nullptr && hdf5::exists(*final_state_, path))
    return sample_of(hdf5::open(*final_state_, path), std::nullopt, name_);
  if (!hdf5::exists(group_, path)) return std::nullopt;
  hdf5::Handle element = hdf5::open(group_, path);
  if (!hdf5::is_group(element)) return sample_of(std::move(element), std::nullopt, name_);
  if (const auto row = row_in(element, path, may_be_earlier))
    return sample_of(hdf5::open(element, "value"), row, name_);
  notes_.push_back(fmt::format("{}: ignoring {}, which was not written at that frame's step{}", name_, path,
                               step_ ? fmt::format(", {}", *step_) : ""));
  return std::nullopt;
}

std::optional<hsize_t> H5mdFrame::row_in(const hdf5::Handle& series, const std::string& path,
                                         bool may_be_earlier) const {
  const hsize_t rows = rows_of(series);
  if (may_be_earlier && rows == 1) return 0;
  const H5mdSteps steps(series);
  if (!step_ || !steps.are_known()) return rows == rows_ ? std::optional(row_) : std::nullopt;
  // Some writers give every row the same step.
  if (steps.at(row_) == step_) return row_;
  const std::optional<hsize_t> row = steps.row_up_to(*step_);
  if (!row || steps.at(*row) == step_) return row;
  if (!may_be_earlier) return std::nullopt;
  notes_.push_back(
      fmt::format("{}: {} is that of step {}, the last before that frame's, {}", name_, path, *steps.at(*row), *step_));
  return row;
}

}  // namespace carom
