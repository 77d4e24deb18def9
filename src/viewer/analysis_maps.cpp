#include "viewer/analysis_maps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "viewer/page.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {
namespace {

/// The bytes of all pictures of one component. A field has up to five components: density, temperature and velocity.
constexpr std::size_t component_budget = 600'000;
constexpr std::size_t most_pictures = 128;
constexpr std::size_t longest_side_of_map = 300;

/// The values of each component of a picture, with the vertical axis running fastest.
using Layers = std::vector<std::vector<double>>;

/// Packs values as one byte each: 1 to 255 from the lowest to the highest, and 0 where there is none.
Json packed_layer(std::span<const double> values) {
  double low = never;
  double high = -never;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 0;
  std::vector<std::uint8_t> levels(values.size());
  std::ranges::transform(values, levels.begin(), [&](double value) {
    const double share = (value - low) / (high - low);
    const double level = share > 0 ? 1 + std::round(254 * std::min(share, 1.0)) : 1;
    return static_cast<std::uint8_t>(std::isfinite(value) ? level : 0);
  });
  return {{"low", low}, {"high", high}, {"levels", packed(levels)}};
}

/// Describes a side of a picture, whose `count` pixels cover cells of equal width around these `middles`.
Json side_of(const std::string& title, std::span<const double> middles, std::size_t count) {
  const double only_half = middles.front() > 0 ? middles.front() : 0.5;
  const double half =
      middles.size() > 1 ? (middles.back() - middles.front()) / static_cast<double>(2 * middles.size() - 2) : only_half;
  return {{"title", shortened(title, 100)},
          {"low", middles.front() - half},
          {"high", middles.back() + half},
          {"count", count}};
}

/// Reduces an array over time, some axes of space and perhaps the components of a vector, to pictures.
class FieldPictures {
 public:
  /// Cells that share a pixel are averaged with the `weights`, so that a nearly empty one does not count like a full
  /// one.
  FieldPictures(StoredAnalysis::Array array, std::optional<StoredAnalysis::Array> weights)
      : array_(std::move(array)), weights_(std::move(weights)) {
    const bool is_vector = array_.axes.back().name == component_axis;
    components_ = is_vector ? array_.axes.back().length : 1;
    const std::size_t end = array_.axes.size() - (is_vector ? 1 : 0);
    if (end < 2 || end > 4 || components_ > 3 || cells() > 100'000'000 || (weights_ && weights_->stride(0) != cells()))
      throw hdf5::Error("a field has an unexpected shape");
    for (std::size_t axis = 1; axis < end; ++axis) {
      if (array_.axes[axis].coordinates.size() > 1) shown_.push_back(axis);
    }
    if (shown_.empty()) shown_.push_back(end - 1);
    // Three axes are seen along y, as the spheres are in Python's snapshots.
    if (shown_.size() == 3) {
      remark_ = "averaged over " + shortened(array_.axes[shown_[1]].name, 100);
      shown_.erase(shown_.begin() + 1);
    }
  }

  /// `sharers` is the number of fields that share the budget.
  void add_to(std::vector<Json>& pictures, const StoredAnalysis& source, std::size_t sharers,
              std::set<std::string>& notes) {
    const std::vector<double>& times = array_.axes.front().coordinates;
    const bool is_over_time = shown_.size() == 1;
    std::vector<std::uint64_t> rows = spread_indices(times.size(), is_over_time ? longest_side_of_map : most_pictures);
    if (!is_over_time && source.place().kind != AnalysisPlace::Kind::run) {
      rows = {times.size() - 1};
    } else if (rows.size() < times.size()) {
      notes.insert(fmt::format("Reduced: the maps show {} of the {} times of {}, evenly spread.", rows.size(),
                               grouped(times.size()), source.name()));
    }
    if (plan_pixels(component_budget / sharers / rows.size()))
      notes.insert(fmt::format("Reduced: the maps of {} have {} cells.", source.name(), fmt::join(counts_, " × ")));

    const auto add = [&](const Layers& layers, const Json& across, const Json& time) {
      Json picture{{"label", source.place().label}, {"remark", remark_}, {"time", time}, {"across", across}};
      picture["up"] = side(shown_.size() - 1);
      for (const std::vector<double>& layer : layers) picture["layers"].push_back(packed_layer(layer));
      pictures.push_back(std::move(picture));
    };
    if (is_over_time) {
      add(side_by_side(rows), side_of("time", times, rows.size()), nullptr);
      return;
    }
    for (const std::uint64_t row : rows) add(layers_at(row), side(0), times[row]);
  }

 private:
  [[nodiscard]] std::size_t cells() const { return array_.stride(0) / components_; }
  [[nodiscard]] const StoredAnalysis::Axis& shown_axis(std::size_t k) const { return array_.axes[shown_[k]]; }
  [[nodiscard]] Json side(std::size_t k) const {
    return side_of(shown_axis(k).name, shown_axis(k).coordinates, counts_[k]);
  }

  /// Joins equally many cells along an axis into each pixel, until there are at most `most` pixels. Returns whether any
  /// cells are joined.
  bool plan_pixels(std::size_t most) {
    counts_.clear();
    for (std::size_t k = 0; k < shown_.size(); ++k) counts_.push_back(shown_axis(k).coordinates.size());
    const std::vector<std::size_t> whole = counts_;
    std::vector<std::size_t> joined(counts_.size(), 1);
    while (pixels() > std::max<std::size_t>(most, 1) || std::ranges::max(counts_) > longest_side_of_map) {
      const auto k = static_cast<std::size_t>(std::ranges::max_element(counts_) - counts_.begin());
      ++joined[k];
      counts_[k] = (whole[k] + joined[k] - 1) / joined[k];
    }
    return counts_ != whole;
  }

  [[nodiscard]] std::size_t pixels() const { return counts_.front() * (counts_.size() > 1 ? counts_.back() : 1); }

  /// Returns nothing for a cell of the padding.
  [[nodiscard]] std::optional<std::size_t> pixel_of(std::size_t cell) const {
    std::size_t pixel = 0;
    for (std::size_t k = 0; k < shown_.size(); ++k) {
      const StoredAnalysis::Axis& axis = shown_axis(k);
      const std::size_t index = cell * components_ / array_.stride(shown_[k]) % axis.length;
      if (index >= axis.coordinates.size()) return std::nullopt;
      pixel = pixel * counts_[k] + index * counts_[k] / axis.coordinates.size();
    }
    return pixel;
  }

  [[nodiscard]] Layers layers_at(std::size_t row) const {
    const std::vector<double> values = array_.read(row * array_.stride(0), array_.stride(0));
    const std::vector<double> weights = weights_ ? weights_->read(row * cells(), cells()) : std::vector(cells(), 1.0);
    Layers layers(components_, std::vector<double>(pixels()));
    std::vector<double> totals(pixels());
    for (std::size_t cell = 0; cell < weights.size(); ++cell) {
      const std::optional<std::size_t> pixel = pixel_of(cell);
      if (!pixel || !std::isfinite(weights[cell] * values[cell * components_])) continue;
      totals[*pixel] += weights[cell];
      for (std::size_t k = 0; k < components_; ++k) layers[k][*pixel] += weights[cell] * values[cell * components_ + k];
    }
    for (std::vector<double>& layer : layers) std::ranges::transform(layer, totals, layer.begin(), std::divides());
    return layers;
  }

  [[nodiscard]] Layers side_by_side(std::span<const std::uint64_t> rows) const {
    Layers all(components_);
    for (const std::uint64_t row : rows) {
      const Layers column = layers_at(row);
      for (std::size_t k = 0; k < components_; ++k) all[k].insert(all[k].end(), column[k].begin(), column[k].end());
    }
    return all;
  }

  StoredAnalysis::Array array_;
  std::optional<StoredAnalysis::Array> weights_;
  std::size_t components_ = 1;
  /// The one or two axes of space that the pictures have, and the number of pixels along each.
  std::vector<std::size_t> shown_;
  std::vector<std::size_t> counts_;
  std::string remark_;
};

}  // namespace

Json map_plot_of(const AnalysisPlot& plot, std::span<const StoredAnalysis> sources, std::set<std::string>& notes) {
  const std::string& name = plot.arrays.front();
  std::vector<Json> pictures;
  for (const StoredAnalysis& source : sources) {
    std::optional<StoredAnalysis::Array> array = source.find(name);
    if (!array) continue;
    FieldPictures(std::move(*array), name == "density" ? std::nullopt : source.find("density"))
        .add_to(pictures, source, sources.size(), notes);
  }
  if (pictures.empty()) return nullptr;
  return {{"pictures", pictures}};
}

}  // namespace carom::viewer
