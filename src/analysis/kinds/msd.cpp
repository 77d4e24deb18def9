#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/analysis_list.hpp"
#include "analysis/confinement.hpp"
#include "analysis/diffusion.hpp"
#include "analysis/lag_average.hpp"
#include "analysis/paths.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The mean squared displacement, and the diffusion constant that follows from its slope.
class Msd final : public LagAverage {
 public:
  static constexpr const char* name = "msd";
  static constexpr const char* help = "The mean squared displacement, less the centre of mass's conserved motion.";
  static constexpr AnalysisNeeds needs{.fixed_box = true, .paths = true};
  static constexpr std::uint32_t archive_version = 3;

  struct Options {
    LagPlan lags;
    PathAxes axes;
    /// Whether walls or obstacles may end the displacement along a free axis.
    bool may_be_confined;
  };

  static std::vector<Key> keys() { return lag_keys(); }

  static Options read(const Setting& table, const AnalysisContext& context) {
    PathAxes axes = read_path_axes(table, context);
    if (context.defaults == Defaults::of_format_1) axes.centred.fill(true);
    return {read_lags(table, context), axes, context.has_obstacles || periodic_axis_count(context.subject.box) == 0};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return lag_memory(options.lags, context.subject);
  }

  static std::vector<AnalysisFigure> figures() {
    return {
        {"diffusion", "diffusion", false, "no diffusion constant: their displacement does not become linear in time"}};
  }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Mean squared displacement",
             .array_by_species = "by_species",
             .axis_title = "lag",
             .style = AnalysisPlot::Style::logarithmic}};
  }

  Msd(const Options& options, const AnalysisSubject& subject)
      : LagAverage(options.lags, subject, 1 + 2 * subject.species),
        options_(options),
        subject_(subject),
        free_axes_(options.axes.free),
        counts_(subject.species) {}

  bool sample(const Snapshot& snapshot) override {
    const std::span particles = snapshot.particles();
    if (!schedule().has_begun()) {
      for (const Particle& particle : particles) ++counts_[particle.species];
    }
    const std::vector<Vec3> places = centred_places(snapshot, subject_.box, options_.axes);
    if (options_.may_be_confined) confinement_.add(next_time(), places);
    // A row has the number of origins, each species' squares, and those along the free axes alone.
    compare(places, snapshot.workers, [&](std::size_t id, const Vec3& origin, std::span<double> row) {
      const Vec3 step = places[id] - origin;
      if (id == 0) ++row[0];
      row[1 + particles[id].species] += squared_norm(step);
      row[1 + counts_.size() + particles[id].species] += squared_norm(per_axis_product(step, free_axes_));
    });
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient);
    const std::vector<double> times = schedule().lags();
    const std::size_t species = counts_.size();
    std::vector<double> origins;
    std::vector<double> all;
    std::vector<double> by_species(species * times.size());
    for (std::size_t lag = 0; lag < times.size(); ++lag) {
      const std::span squares = std::span(sums).subspan(row_of(lag) + 1, species);
      origins.push_back(sums[row_of(lag)]);
      all.push_back(std::accumulate(squares.begin(), squares.end(), 0.0) /
                    (origins.back() * std::reduce(counts_.begin(), counts_.end())));
      for (std::size_t kind = 0; kind < species; ++kind)
        by_species[kind * times.size() + lag] = squares[kind] / (origins.back() * counts_[kind]);
    }
    const double measured = schedule().covered_time() - transient;
    const double diffusion = diffusion_of(sums, measured, 0, species);
    std::vector<double> diffusions(species);
    bool has_all = std::isfinite(diffusion);
    for (std::size_t kind = 0; kind < species; ++kind) {
      diffusions[kind] = diffusion_of(sums, measured, kind, 1);
      has_all = has_all && (std::isfinite(diffusions[kind]) || counts_[kind] == 0);
    }
    const std::string note =
        std::string(std::isfinite(diffusion) ? "a species has" : "there is") +
        " no diffusion constant: up to a quarter of the measured time, the mean squared "
        "displacement does not become linear in time; run for longer" +
        (longest_square() < never ? ", or in a larger or periodic box: steps beyond 1/25 of the container do not count"
                                  : ", unless the balls are confined");
    return {.axes = {{"time", times, Binning::points}},
            .arrays = {{"value", {"time"}, all},
                       {"by_species", {species_axis, "time"}, by_species},
                       {"origins", {"time"}, origins},
                       {"diffusion", {}, {diffusion}},
                       {"diffusion_by_species", {species_axis}, diffusions},
                       {"samples", {}, {sums[0]}}},
            .note = has_all ? "" : note};
  }

  void transfer(Archive& archive, std::uint32_t version) override {
    if (version == 1) {
      load_first_version(archive);
    } else {
      archive(counts_);
      LagAverage::transfer(archive, version);
      if (version >= 3) archive(confinement_);
    }
  }

 private:
  /// The mean square along one axis up to which no container bends the curve. Between walls that are L apart, the slope
  /// falls short by 1.6 times the root of the mean square over L, so this limit keeps the error near 5 %.
  [[nodiscard]] double longest_square() const {
    double inverse_width = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (free_axes_[axis] == 0) continue;
      // Where walls have travelled, the extent of the paths tells their distance.
      const bool is_fixed = !subject_.travelled[2 * axis] && !subject_.travelled[2 * axis + 1];
      const double between_walls = is_walled(subject_.box, axis) && is_fixed ? subject_.box.size[axis] : never;
      inverse_width += 1 / std::min(confinement_.width(axis), between_walls) / squared_norm(free_axes_);
    }
    return inverse_width > 0 ? 1 / (625 * inverse_width * inverse_width) : never;
  }

  /// The diffusion constant of so many `species` from the `first` on, or NaN if there is none.
  [[nodiscard]] double diffusion_of(const Sums& sums, double measured, std::size_t first, std::size_t species) const {
    const auto total = [&](std::span<const double> values) {
      const std::span own = values.subspan(first, species);
      return std::accumulate(own.begin(), own.end(), 0.0);
    };
    const double longest = longest_square();
    std::vector<Displacement> curve;
    const std::vector<double> lags = schedule().lags();
    for (std::size_t lag = 0; lag < lags.size() && lags[lag] <= measured / 4; ++lag) {
      const double squares = sums[row_of(lag)] * total(counts_) * squared_norm(free_axes_);
      if (squares == 0) continue;
      const double mean_square = total(std::span(sums).subspan(row_of(lag) + 1 + counts_.size())) / squares;
      if (mean_square > longest) break;
      curve.push_back({lags[lag], mean_square, squares});
    }
    return diffusion_constant(curve).value_or(undefined);
  }

  /// Version 1 sampled at even times, measured from the centre of mass along every axis, and did not keep the free
  /// axes' squares apart.
  void load_first_version(Archive& archive) {
    std::vector<double> origins;
    std::vector<double> squares;
    std::uint64_t samples = 0;
    archive(counts_, origins, squares, samples);
    archive.seal();
    Sums& sums = load_first_origins(archive, samples, origins.size());
    const std::size_t species = counts_.size();
    for (std::size_t at = 0; at < squares.size(); ++at) {
      const std::span row = std::span(sums).subspan(row_of(at / species));
      row[0] = origins[at / species];
      row[1 + at % species] = squares[at];
      row[1 + species + at % species] = squares[at] * squared_norm(free_axes_) / subject_.box.dimensions;
    }
  }

  Options options_;
  AnalysisSubject subject_;
  /// It has 1 for each axis along which diffusion is measured, and 0 for the others.
  Vec3 free_axes_;
  std::vector<double> counts_;
  Confinement confinement_;
};

}  // namespace

AnalysisKind msd_analysis() { return kind_of<Msd>(); }

}  // namespace carom
