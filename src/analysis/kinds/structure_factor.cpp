#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/fourier_densities.hpp"
#include "analysis/histograms.hpp"
#include "analysis/snapshot_average.hpp"
#include "analysis/wave_vectors.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The static structure factor, summed directly over the particles for wave vectors that fit the box. A large box has
/// far more of those than a sample can afford, so each sample takes the next few of every bin.
class StructureFactor final : public SnapshotAverage {
 public:
  static constexpr const char* name = "structure_factor";
  static constexpr const char* help = "The static structure factor, S(k).";
  static constexpr AnalysisNeeds needs{};

  struct Options {
    double k_max;
    std::size_t bins;
    std::size_t vectors;
  };

  static std::vector<Key> keys() {
    return {magnitude_key("k_max", "20 / the mean diameter; less in a thin gas", "Where the last bin ends."),
            bins_key(100),
            {.path = "vectors",
             .type = Key::Type::integer,
             .lowest = 1,
             .highest = 1e9,
             .otherwise = "what a few seconds allow, and at least 1000",
             .follows_t_end = true,
             .help = "The most wave vectors that one sample takes."}};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const AnalysisSubject& subject = context.subject;
    const auto particles = static_cast<double>(subject.largest_number());
    const BoxGeometry geometry = geometry_of(subject.box);
    const double shortest = WaveVectors(geometry, 1, 1).shortest();
    // A number that changes says nothing about the spacing.
    const double spacing = subject.most_particles ? 0
                                                  : cube_side(volume_of(geometry.size, geometry.dimensions) / particles,
                                                              geometry.size, geometry.dimensions);
    const double k_max =
        table.resolve("k_max", std::max(20 / std::max(context.diameter, spacing / 5), 2 * shortest)).real();
    const WaveVectors waves(geometry, k_max, 1);
    if (k_max <= shortest)
      table["k_max"].refuse(fmt::format("the box's shortest wave vector is {:.6g}. Use more than that", shortest));
    // Positions are rounded to 2^-32 of the box, so that phases are exact.
    if (waves.most_periods() > 1e6) {
      table["k_max"].refuse(fmt::format("that is over a million waves across the box. Use at most {:.6g}",
                                        k_max * 1e6 / waves.most_periods()));
    }
    // A term is one particle's part in one wave vector, and takes under a nanosecond.
    const double usual_terms = std::min(5e9 / subject.samples, 1e9);
    const Setting vectors =
        table.resolve("vectors", static_cast<std::int64_t>(std::clamp(usual_terms / particles, 1000.0, 1e6)));
    const double taken = std::min(static_cast<double>(vectors.integer()), waves.count());
    if (taken > 1000 && taken * particles > most_terms) {
      vectors.refuse(fmt::format("a sample would take minutes. Use at most {:.0f} with so many particles",
                                 std::max(most_terms / particles, 1000.0)));
    }
    return {k_max, read_bins(table), static_cast<std::size_t>(vectors.integer())};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    const AnalysisSubject& subject = context.subject;
    const auto species = static_cast<double>(subject.species);
    const double all = WaveVectors(geometry_of(subject.box), options.k_max, 1).count();
    return 40 * static_cast<double>(subject.largest_number()) +
           (80 + 16 * species) *
               (std::min(all, static_cast<double>(options.vectors)) + 64 * static_cast<double>(options.bins)) +
           (32 + 8 * subject.copies_of_sums()) * (species * species + 3) * static_cast<double>(options.bins);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Structure factor S(k)", .array_by_species = "by_species"}};
  }

  StructureFactor(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(subject), options_(options), subject_(subject) {}

  bool sample(const Snapshot& snapshot) override {
    const double offset = subject_.times.draw(samples(), 1);
    const std::span particles = snapshot.particles();
    Sums& sums = begin_sample(snapshot.time, size());
    ++sums.back();
    if (particles.empty()) return true;
    BoxGeometry geometry = snapshot.geometry;
    if (subject_.walls_have_travelled()) geometry.size = subject_.room_in(snapshot).size();
    const WaveVectors all(geometry, options_.k_max, options_.bins);
    const std::vector<WaveVectors::Wave> waves = all.choose(options_.vectors, offset, cursors_);
    const std::vector<std::complex<double>> densities =
        fourier_densities(waves, all.axis_of_runs(), particles, subject_.species, geometry, snapshot.workers);
    const double weight = usual_number() / static_cast<double>(particles.size());
    const std::size_t species = subject_.species;
    for (std::size_t index = 0; index < waves.size(); ++index) {
      const std::span row = std::span(sums).subspan(waves[index].bin * row_size());
      const std::span own = std::span(densities).subspan(index * species);
      ++row[0];
      row[1] += waves[index].length;
      for (std::size_t a = 0; a < species; ++a) {
        for (std::size_t b = 0; b < species; ++b) {
          row[2 + a * species + b] += weight * (own[a].real() * own[b].real() + own[a].imag() * own[b].imag());
        }
      }
    }
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    const std::size_t bins = options_.bins;
    const std::size_t pairs = subject_.species * subject_.species;
    std::vector<double> all(bins);
    std::vector<double> by_species(pairs * bins);
    std::vector<double> lengths;
    std::vector<double> counts;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const std::span row = std::span(sums).subspan(bin * row_size());
      counts.push_back(row[0]);
      lengths.push_back(row[1] / row[0]);
      for (std::size_t pair = 0; pair < pairs; ++pair)
        all[bin] += by_species[pair * bins + bin] = row[2 + pair] / (row[0] * usual_number());
    }
    return {.axes = {{"k", bin_middles(bins, options_.k_max)}},
            .arrays = {{"value", {"k"}, all},
                       {"by_species", {species_axis, other_species_axis, "k"}, by_species},
                       {"mean_k", {"k"}, lengths},
                       {"vectors", {"k"}, counts},
                       {"samples", {}, {sums.back()}}},
            .note = note_on(std::reduce(counts.begin(), counts.end()))};
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override {
    transfer_sums(archive);
    archive(cursors_);
  }

 private:
  static constexpr double most_terms = 2e11;

  /// Each sample's products are scaled to those of so many particles.
  [[nodiscard]] double usual_number() const { return std::max(static_cast<double>(subject_.particles), 1.0); }

  /// Each bin has the number of its vectors, their total length, and the products of each two species' densities. The
  /// number of samples comes last.
  [[nodiscard]] std::size_t row_size() const { return 2 + subject_.species * subject_.species; }
  [[nodiscard]] std::size_t size() const { return options_.bins * row_size() + 1; }

  [[nodiscard]] std::string note_on(double taken) const {
    const double all = WaveVectors(geometry_of(subject_.box), options_.k_max, 1).count();
    if (all <= static_cast<double>(options_.vectors) || taken >= all || taken == 0) return "";
    return fmt::format(
        "S(k) rests on {:.0f} of the box's {:.2g} wave vectors, which suits a fluid but may miss a crystal's peaks; "
        "for "
        "those, raise analysis.structure_factor.vectors or lower its k_max",
        taken, all);
  }

  Options options_;
  AnalysisSubject subject_;
  std::vector<std::uint64_t> cursors_;
};

}  // namespace

AnalysisKind structure_factor_analysis() { return kind_of<StructureFactor>(); }

}  // namespace carom
