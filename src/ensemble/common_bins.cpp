#include "ensemble/common_bins.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace carom {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

std::span<const double> without_padding(std::span<const double> coordinates) {
  return {coordinates.begin(), std::ranges::find_if(coordinates, [](double value) { return std::isnan(value); })};
}

double between_points(double place, std::span<const double> own, std::span<const double> values) {
  auto next = static_cast<std::size_t>(std::ranges::lower_bound(own, place) - own.begin());
  if (next < own.size() && own[next] == place) return values[next];
  if (own.size() < 2) return unknown;
  next = std::clamp<std::size_t>(next, 1, own.size() - 1);
  const double share = (place - own[next - 1]) / (own[next] - own[next - 1]);
  // Replicas whose ends differ only a little must all count there, so a curve goes on for half a step.
  if (share < -0.5 || share > 1.5) return unknown;
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

/// Averages the values over the range from `from` to `to`, which are measured in the member's own bins.
double over_bins(double from, double to, Binning binning, std::span<const double> values) {
  double sum = 0;
  double known = 0;
  for (auto bin = static_cast<std::size_t>(std::min(from, 1e15)); bin < values.size() && static_cast<double>(bin) < to;
       ++bin) {
    const double overlap = std::min(to, static_cast<double>(bin) + 1) - std::max(from, static_cast<double>(bin));
    if (std::isnan(values[bin])) continue;
    sum += overlap * values[bin];
    known += overlap;
  }
  if (binning == Binning::whole_density) return std::isnan(values.front()) ? unknown : sum / (to - from);
  // A sliver of a neighbouring bin says nothing about this one.
  return known >= std::min(to - from, 1.0) / 2 ? sum / known : unknown;
}

}  // namespace

double reach_of(std::span<const double> coordinates) {
  const std::span known = without_padding(coordinates);
  return known.empty() ? 0 : known.back();
}

void move_onto(std::span<const double> common, std::span<const double> own, Binning binning, std::span<double> values) {
  common = without_padding(common);
  own = without_padding(own);
  if (own.empty() || std::ranges::equal(common, own)) return;
  const std::vector<double> before(values.begin(), values.begin() + std::ssize(own));
  std::ranges::fill(values, unknown);
  // The centre of the first bin is at half its width, so this is the ratio of the two bin widths.
  const double ratio = common.front() / own.front();
  for (std::size_t index = 0; index < common.size(); ++index) {
    const auto bin = static_cast<double>(index);
    values[index] = binning == Binning::points ? between_points(common[index], own, before)
                                               : over_bins(bin * ratio, (bin + 1) * ratio, binning, before);
  }
}

}  // namespace carom
