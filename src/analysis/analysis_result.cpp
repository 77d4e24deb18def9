#include "analysis/analysis_result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace carom {

const AnalysisResult::Axis* AnalysisResult::find_axis(std::string_view axis) const {
  const auto found = std::ranges::find(axes, axis, &Axis::name);
  return found == axes.end() ? nullptr : &*found;
}

const AnalysisResult::Array* AnalysisResult::find_array(std::string_view array) const {
  const auto found = std::ranges::find(arrays, array, &Array::name);
  return found == arrays.end() ? nullptr : &*found;
}

std::vector<std::size_t> AnalysisResult::shape_of(const Array& array) const {
  std::vector<std::size_t> shape;
  for (const std::string& axis : array.axes) {
    if (const Axis* const own = find_axis(axis)) {
      shape.push_back(own->coordinates.size());
    } else if (is_short_axis(axis)) {
      shape.push_back(axis == component_axis ? dimensions : species);
    } else {
      throw std::logic_error(fmt::format("the analysis {} has no axis {} for its array {}", name, axis, array.name));
    }
  }
  return shape;
}

}  // namespace carom
