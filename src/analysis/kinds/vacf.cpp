#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/analysis_list.hpp"
#include "analysis/lag_average.hpp"
#include "analysis/paths.hpp"

namespace carom {
namespace {

/// The velocity autocorrelation function, and its integral, which levels off at the diffusion constant.
class Vacf final : public LagAverage {
 public:
  static constexpr const char* name = "vacf";
  static constexpr const char* help = "The velocity autocorrelation function.";
  static constexpr AnalysisNeeds needs{.velocities = true, .paths = true};

  struct Options {
    LagPlan lags;
    PathAxes axes;
  };

  static std::vector<Key> keys() { return lag_keys(); }

  /// Velocities forget within a few collisions, so a long run can use many more origins than a hundred.
  static constexpr const char* usual_interval_text = "`analysis.interval`, else 1/100 to 1/2000 of the measured time";
  static double usual_interval(const AnalysisContext& context) {
    return std::clamp(64 * context.free_time, hundredth_of_run(context) / 20, hundredth_of_run(context));
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const PathAxes axes = read_path_axes(table, context);
    return {read_lags(table, context), axes};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return lag_memory(options.lags, context.subject);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{"Velocity autocorrelation", {"value"}, "by_species", "lag", AnalysisPlot::Style::logarithmic_x}};
  }

  Vacf(const Options& options, const AnalysisSubject& subject)
      : LagAverage(options.lags, subject, subject.species * sum_count), options_(options), subject_(subject) {}

  bool sample(const Snapshot& snapshot) override {
    const std::span particles = snapshot.particles();
    const std::vector<Vec3> velocities = centred_velocities(snapshot, options_.axes);
    compare(velocities, snapshot.workers, [&](std::size_t id, const Vec3& origin, std::span<double> row) {
      const std::span own = row.subspan(particles[id].species * sum_count);
      ++own[terms];
      own[products] += dot(velocities[id], origin);
      own[squares] += squared_norm(origin);
    });
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    std::vector<double> lags = schedule().lags();
    const Sums sums = sums_since(transient);
    lags.insert(lags.begin(), 0);
    AnalysisResult result{.axes = {{"time", lags, Binning::points}},
                          .arrays = {{"value", {"time"}},
                                     {"integral", {"time"}},
                                     {"by_species", {species_axis, "time"}},
                                     {"integral_by_species", {species_axis, "time"}},
                                     {"origins", {"time"}},
                                     {"samples", {}, {sums[0]}}}};
    append_curves(sums, lags, 0, subject_.species, std::span(result.arrays));
    for (std::size_t kind = 0; kind < subject_.species; ++kind)
      append_curves(sums, lags, kind, 1, std::span(result.arrays).subspan(2));
    for (std::size_t lag = 0; lag < lags.size(); ++lag) {
      result.arrays[4].values.push_back(total(sums, lag > 0 ? lag - 1 : 0, 0, subject_.species)[terms] /
                                        std::max(schedule().particles(), 1.0));
    }
    return result;
  }

 private:
  /// Each lag has these sums for each species.
  enum Sum : std::uint8_t { terms, products, squares, sum_count };

  [[nodiscard]] std::array<double, sum_count> total(const Sums& sums, std::size_t lag, std::size_t first,
                                                    std::size_t species) const {
    std::array<double, sum_count> total{};
    for (std::size_t at = 0; at < species * sum_count; ++at)
      total[at % sum_count] += sums[row_of(lag) + first * sum_count + at];
    return total;
  }

  /// Appends the correlation and its integral, of so many `species` from the `first` on, to the first two `arrays`.
  void append_curves(const Sums& sums, std::span<const double> lags, std::size_t first, std::size_t species,
                     std::span<AnalysisResult::Array> arrays) const {
    const auto shortest = total(sums, 0, first, species);
    const double mean_square = shortest[squares] / shortest[terms] / subject_.box.dimensions;
    double value = mean_square > 0 ? 1 : undefined;
    double integral = 0 * value;
    for (std::size_t lag = 0; lag < lags.size(); ++lag) {
      if (lag > 0) {
        const auto own = total(sums, lag - 1, first, species);
        const double earlier = std::exchange(value, own[products] / own[squares]);
        integral += mean_square * (earlier + value) / 2 * (lags[lag] - lags[lag - 1]);
      }
      arrays[0].values.push_back(value);
      arrays[1].values.push_back(integral);
    }
  }

  Options options_;
  AnalysisSubject subject_;
};

}  // namespace

AnalysisKind vacf_analysis() { return kind_of<Vacf>(); }

}  // namespace carom
