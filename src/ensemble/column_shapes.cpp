#include "ensemble/column_shapes.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace carom {

AxisPlaces leading_places(std::uint64_t count) {
  AxisPlaces places(count);
  for (std::uint64_t index = 0; index < count; ++index) places[index] = index;
  return places;
}

std::vector<double> in_shape_of(const Column& column, std::span<const AxisPlaces> places, std::vector<double> values,
                                std::size_t members) {
  const auto is_unchanged = [](const AxisPlaces& own, const Axis& axis) { return own == leading_places(axis.size); };
  if (std::ranges::equal(places, column.inner, is_unchanged)) return values;

  AxisPlaces flat = leading_places(1);
  for (std::size_t axis = 0; axis < places.size(); ++axis) {
    for (const auto& outer : std::exchange(flat, {})) {
      for (const auto& inner : places[axis])
        flat.push_back(outer && inner ? std::optional(*outer * column.inner[axis].size + *inner) : std::nullopt);
    }
  }
  const std::uint64_t width = column.width();
  std::vector<double> padded(members * width, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (const auto& place = flat[index % flat.size()]) padded[index / flat.size() * width + *place] = values[index];
  }
  return padded;
}

void pad_block(const EnsembleLayout& own, const EnsembleLayout& wider, MemberBlock& block) {
  for (std::size_t index = 0; index < own.columns.size(); ++index) {
    if (own.columns[index].width() == wider.columns[index].width()) continue;
    std::vector<AxisPlaces> places;
    places.reserve(own.columns[index].inner.size());
    for (const Axis& axis : own.columns[index].inner) places.push_back(leading_places(axis.size));
    block.columns[index] =
        in_shape_of(wider.columns[index], places, std::move(block.columns[index]), block.status.size());
  }
}

}  // namespace carom
