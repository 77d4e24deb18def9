#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/lag_average.hpp"
#include "analysis/paths.hpp"
#include "numerics/portable_math.hpp"
#include "numerics/sine.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Where a decaying curve first falls to 1/e, or NaN if no two lags enclose that. It interpolates ln(-ln F) in the
/// logarithm of time, which is exact for a Gaussian and for any stretched exponential.
double time_of_decay(std::span<const double> lags, std::span<const double> values) {
  constexpr double level = 1 / std::numbers::e;
  for (std::size_t lag = 1; lag < lags.size(); ++lag) {
    const double above = values[lag - 1];
    const double below = values[lag];
    if (!(above > level)) break;
    if (!(below <= level)) continue;
    const auto straightened = [](double value) { return portable_log(-portable_log(value)); };
    const double share = below > 0 && above < 1 ? straightened(above) / (straightened(above) - straightened(below))
                                                : (above - level) / (above - below);
    return lags[lag - 1] * portable_exp(share * portable_log(lags[lag] / lags[lag - 1]));
  }
  return undefined;
}

/// The self part of the intermediate scattering function, and the non-Gaussian parameter. Both are taken along the axes
/// in which particles can diffuse.
class Scattering final : public LagAverage {
 public:
  static constexpr const char* name = "scattering";
  static constexpr const char* help = "The self scattering function F_s(k, t), and the non-Gaussian parameter.";
  static constexpr AnalysisNeeds needs{.fixed_box = true, .paths = true};

  struct Options {
    double k;
    LagPlan lags;
    PathAxes axes;
  };

  static std::vector<Key> keys() {
    std::vector<Key> keys = lag_keys();
    keys.insert(keys.begin(), magnitude_key("k", "2 pi / the mean diameter", "The length of the wave vector."));
    return keys;
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const Box& box = context.subject.box;
    const PathAxes axes = read_path_axes(table, context);
    const double shortest = 2 * std::numbers::pi / longest_side(per_axis_product(box.size, axes.free), box.dimensions);
    const double k = table.resolve("k", std::max(2 * std::numbers::pi / context.diameter, shortest)).real();
    // The margin admits the shortest vector as a user would round it.
    if (k < shortest * (1 - 1e-3))
      table["k"].refuse(fmt::format("the box's shortest wave vector is {:.6g}. Use at least that", shortest));
    return {k, read_lags(table, context, context.crossing_time / (k * context.diameter)), axes};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return lag_memory(options.lags, context.subject);
  }

  static std::vector<AnalysisFigure> figures() {
    return {{"relaxation_time", "relaxation_time", false, "no relaxation time: their F_s does not pass 1/e"}};
  }
  static std::vector<AnalysisPlot> plots() {
    constexpr auto style = AnalysisPlot::Style::logarithmic_x;
    return {{"Self scattering function", {"value"}, "by_species", "lag", style},
            {"Non-Gaussian parameter", {"alpha2"}, "alpha2_by_species", "lag", style}};
  }

  Scattering(const Options& options, const AnalysisSubject& subject)
      : LagAverage(options.lags, subject, subject.species * sum_count), options_(options), subject_(subject) {
    for (int axis = 0; axis < 3; ++axis) {
      if (options.axes.free[axis] > 0) axes_.push_back(axis);
    }
  }

  bool sample(const Snapshot& snapshot) override {
    const std::span particles = snapshot.particles();
    const std::vector<Vec3> places = centred_places(snapshot, subject_.box, options_.axes);
    compare(places, snapshot.workers, [&](std::size_t id, const Vec3& origin, std::span<double> row) {
      add_step((places[id] - origin) * options_.k, row.subspan(particles[id].species * sum_count));
    });
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const std::vector<double> lags = schedule().lags();
    const Sums sums = sums_since(transient);
    const Curves all = curves_of(sums, lags.size(), 0, subject_.species);
    const double relaxation = time_of_decay(lags, all.scattering);
    Curves by_species;
    std::vector<double> relaxations;
    for (std::size_t kind = 0; kind < subject_.species; ++kind) {
      const Curves own = curves_of(sums, lags.size(), kind, 1);
      relaxations.push_back(time_of_decay(lags, own.scattering));
      by_species.scattering.insert(by_species.scattering.end(), own.scattering.begin(), own.scattering.end());
      by_species.alpha2.insert(by_species.alpha2.end(), own.alpha2.begin(), own.alpha2.end());
    }
    const std::string advice = all.scattering.front() <= 1 / std::numbers::e
                                   ? "has fallen below 1/e by the first lag; use a smaller k or shorter lags"
                                   : "does not fall to 1/e in the measured time; run for longer, unless it is a solid";
    return {.axes = {{"time", lags, Binning::points}},
            .arrays = {{"value", {"time"}, all.scattering},
                       {"by_species", {species_axis, "time"}, by_species.scattering},
                       {"alpha2", {"time"}, all.alpha2},
                       {"alpha2_by_species", {species_axis, "time"}, by_species.alpha2},
                       {"origins", {"time"}, all.origins},
                       {"k", {}, {options_.k}},
                       {"relaxation_time", {}, {relaxation}},
                       {"relaxation_time_by_species", {species_axis}, relaxations},
                       {"samples", {}, {sums[0]}}},
            .note = std::isfinite(relaxation) ? "" : "there is no relaxation time: F_s " + advice};
  }

 private:
  /// Each lag has these sums for each species. Steps are in units of 1/k.
  enum Sum : std::uint8_t { steps, cosines, squares, fourth_powers, sum_count };

  struct Curves {
    std::vector<double> scattering;
    std::vector<double> alpha2;
    std::vector<double> origins;
  };

  /// The mean of cos(k.r) over the directions of k. In space that has a closed form. In a plane, four directions leave
  /// an error only where the steps have an eightfold anisotropy.
  void add_step(const Vec3& step, std::span<double> sums) const {
    const auto cosine = [](double angle) { return sine_and_cosine(angle).cosine; };
    double square = 0;
    for (const int axis : axes_) square += step[axis] * step[axis];
    const double length = std::sqrt(square);
    if (axes_.size() == 3) {
      sums[cosines] += length > 0 ? sine_and_cosine(length).sine / length : 1;
    } else if (axes_.size() == 2) {
      const double x = step[axes_[0]];
      const double y = step[axes_[1]];
      constexpr double diagonal = std::numbers::sqrt2 / 2;
      sums[cosines] += (cosine(x) + cosine(y) + 2 * cosine(x * diagonal) * cosine(y * diagonal)) / 4;
    } else {
      sums[cosines] += cosine(length);
    }
    ++sums[steps];
    sums[squares] += square;
    sums[fourth_powers] += square * square;
  }

  /// The curves of so many `species` from the `first` on.
  [[nodiscard]] Curves curves_of(const Sums& sums, std::size_t lags, std::size_t first, std::size_t species) const {
    const auto dimensions = static_cast<double>(axes_.size());
    Curves curves;
    for (std::size_t lag = 0; lag < lags; ++lag) {
      std::array<double, sum_count> total{};
      for (std::size_t at = 0; at < species * sum_count; ++at)
        total[at % sum_count] += sums[row_of(lag) + first * sum_count + at];
      const double kurtosis = total[fourth_powers] / total[squares] * (total[steps] / total[squares]);
      curves.scattering.push_back(total[cosines] / total[steps]);
      curves.alpha2.push_back(kurtosis * dimensions / (dimensions + 2) - 1);
      curves.origins.push_back(total[steps] / std::max(schedule().particles(), 1.0));
    }
    return curves;
  }

  Options options_;
  AnalysisSubject subject_;
  std::vector<int> axes_;
};

}  // namespace

AnalysisKind scattering_analysis() { return kind_of<Scattering>(); }

}  // namespace carom
