#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/histograms.hpp"
#include "analysis/snapshot_average.hpp"
#include "core/vector_math.hpp"
#include "numerics/block_series.hpp"
#include "numerics/portable_math.hpp"

namespace carom {
namespace {

/// A histogram of the speeds of each species, and each species' temperature. Under shear, both are about the flow.
class Speeds final : public SnapshotAverage {
 public:
  static constexpr const char* name = "speeds";
  static constexpr const char* help = "The distribution of speeds, and each species' temperature.";
  static constexpr AnalysisNeeds needs{.velocities = true};

  struct Options {
    std::size_t bins;
    /// Where the last bin ends. If it is empty, the range doubles whenever a particle is too fast.
    std::optional<double> v_max;
  };

  static std::vector<Key> keys() {
    return {magnitude_key("v_max", "a power of two above every speed", "Where the last bin ends."), bins_key(100)};
  }

  static Options read(const Setting& table, const AnalysisContext& /*context*/) {
    return {read_bins(table), table.has("v_max") ? std::optional(table["v_max"].real()) : std::nullopt};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return (24 + 8 * context.subject.copies_of_sums()) * static_cast<double>(context.subject.species * options.bins);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Distribution of speeds", .array_by_species = "by_species"}};
  }

  Speeds(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(
            subject, SumsByTime(subject.awaits_transient, [this](Sums& sums, const Sums& more) { merge(sums, more); })),
        options_(options),
        subject_(subject) {}

  bool sample(const Snapshot& snapshot) override {
    const std::span particles = snapshot.particles();
    Sums& all = begin_sample(snapshot.time, size());
    widen(all, options_.v_max ? *options_.v_max : range_for(snapshot));
    const double range = all[range_at()];
    const auto bins = static_cast<double>(options_.bins);
    const auto add = [&](std::size_t begin, std::size_t end, std::span<double> sums) {
      for (const Particle& particle : particles.subspan(begin, end - begin)) {
        const std::span own = sums.subspan(static_cast<std::size_t>(particle.species) * row());
        const double squared = squared_norm(snapshot.velocity_about_flow(particle));
        const double bin = squared > 0 ? std::sqrt(squared) / range * bins : 0;
        if (bin < bins) ++own[static_cast<std::size_t>(bin)];
        ++own[options_.bins];
        own[options_.bins + 1] += particle.mass * squared;
      }
    };
    sum_in_parts(particles.size(), all, snapshot.workers, add);
    ++all[samples_at()];
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    const std::size_t bins = options_.bins;
    const double range = sums[range_at()] > 0 ? sums[range_at()] : options_.v_max.value_or(1);
    const double width = range / static_cast<double>(bins);
    std::vector<double> all(bins);
    std::vector<double> by_species;
    std::vector<double> temperatures;
    double everyone = 0;
    for (std::size_t kind = 0; kind < subject_.species; ++kind) {
      const std::span own = std::span(sums).subspan(kind * row());
      everyone += own[bins];
      temperatures.push_back(own[bins + 1] / (subject_.box.dimensions * own[bins]));
      for (std::size_t bin = 0; bin < bins; ++bin) {
        all[bin] += own[bin];
        by_species.push_back(own[bin] / (own[bins] * width));
      }
    }
    for (double& density : all) density /= everyone * width;
    return {.axes = {{"speed", bin_middles(bins, range), options_.v_max ? Binning::averages : Binning::whole_density}},
            .arrays = {{"value", {"speed"}, all},
                       {"by_species", {species_axis, "speed"}, by_species},
                       {"temperature_by_species", {species_axis}, temperatures},
                       {"samples", {}, {sums[samples_at()]}}}};
  }

  void transfer(Archive& archive, std::uint32_t version) override {
    if (version >= 2) {
      transfer_sums(archive);
      return;
    }
    double range = 0;
    double samples = 0;
    Sums sums;
    archive(range, sums, samples);
    sums.insert(sums.end(), {samples, range});
    adopt_sums(std::move(sums), samples);
  }

 private:
  /// The sums have a row for each species, with the bins, the count and twice the kinetic energy. Then come the number
  /// of samples, and where the last bin ends.
  [[nodiscard]] std::size_t row() const { return options_.bins + 2; }
  [[nodiscard]] std::size_t samples_at() const { return subject_.species * row(); }
  [[nodiscard]] std::size_t range_at() const { return samples_at() + 1; }
  [[nodiscard]] std::size_t size() const { return samples_at() + 2; }

  /// The power of two above every speed, or zero if every particle is at rest.
  static double range_for(const Snapshot& snapshot) {
    double fastest = 0;
    for (const Particle& particle : snapshot.particles())
      fastest = std::max(fastest, squared_norm(snapshot.velocity_about_flow(particle)));
    return fastest > 0 ? 2 * floor_power_of_two(std::sqrt(fastest)) : 0;
  }

  /// Doubles the range until it is `wanted`. Neighbouring bins merge, so nothing is lost but detail.
  void widen(Sums& sums, double wanted) const {
    double& range = sums[range_at()];
    if (range == 0) range = wanted;
    while (range < wanted) {
      range *= 2;
      for (std::size_t first = 0; first < samples_at(); first += row()) {
        for (std::size_t bin = 1; bin < options_.bins; ++bin)
          sums[first + bin / 2] += std::exchange(sums[first + bin], 0);
      }
    }
  }

  void merge(Sums& sums, Sums more) const {
    if (more.empty()) return;
    sums.resize(size());
    widen(sums, more[range_at()]);
    widen(more, sums[range_at()]);
    add_to(std::span(sums).first(range_at()), more);
  }

  Options options_;
  AnalysisSubject subject_;
};

}  // namespace

AnalysisKind speeds_analysis() { return kind_of<Speeds>(); }

}  // namespace carom
