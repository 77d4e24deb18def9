#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/histograms.hpp"
#include "analysis/neighbour_grid.hpp"
#include "analysis/snapshot_average.hpp"
#include "core/stopwatch.hpp"
#include "numerics/block_series.hpp"
#include "numerics/sine.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The chance that a point at `distance` from a random one is still between the walls, by the midpoint rule over one
/// quadrant or octant of directions.
double share_inside(double distance, const BoxGeometry& geometry) {
  if (std::ranges::count(geometry.walled, true) == 0) return 1;
  const int heights = geometry.dimensions == 2 ? 1 : 64;
  const int angles = geometry.dimensions == 2 ? 256 : 32;
  double sum = 0;
  for (int angle = 0; angle < angles; ++angle) {
    const auto [sine, cosine] = sine_and_cosine((angle + 0.5) / angles * std::numbers::pi / 2);
    for (int height = 0; height < heights; ++height) {
      const double z = geometry.dimensions == 2 ? 0 : (height + 0.5) / heights;
      const Vec3 step = Vec3{std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z} * distance;
      double share = 1;
      for (int axis = 0; axis < 3; ++axis)
        share *= geometry.walled[axis] ? std::max(1 - step[axis] / geometry.size[axis], 0.0) : 1;
      sum += share;
    }
  }
  return sum / (heights * angles);
}

/// The radial distribution function g(r): how often pairs are found at each distance, relative to an ideal gas in the
/// same box. A sample with a long range can take minutes, so it works in batches, and a stop can interrupt it.
class Rdf final : public SnapshotAverage {
 public:
  static constexpr const char* name = "rdf";
  static constexpr const char* help = "The radial distribution function, g(r).";
  static constexpr AnalysisNeeds needs{};
  static constexpr std::uint32_t archive_version = 3;

  struct Options {
    double r_max;
    std::size_t bins;
  };

  static std::vector<Key> keys() {
    return {magnitude_key("r_max", "5 mean spacings, where the particles are",
                          "The largest distance; at most half a periodic side."),
            bins_key(200)};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const Box& box = context.subject.box;
    const double usual =
        table.has("r_max") ? never : std::min(5 * context.spacing(), longest_side(box.size, box.dimensions) / 2);
    return {read_r_max(table, box, usual), read_bins(table)};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    const auto species = static_cast<double>(context.subject.species);
    return (NeighbourGrid::bytes_a_particle + 4) * static_cast<double>(context.subject.particles) +
           (32 + 8 * context.subject.copies_of_sums()) * species * species * static_cast<double>(options.bins);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Pair distribution g(r)", .array_by_species = "by_species"}};
  }

  Rdf(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(subject), options_(options), geometry_(geometry_of(subject.box)), counts_(subject.species) {}

  bool sample(const Snapshot& snapshot) override {
    const std::span particles = snapshot.particles();
    if (std::exchange(unfinished_.time, snapshot.time) != snapshot.time) unfinished_ = {snapshot.time, 0, Sums(size())};
    const NeighbourGrid grid(particles, snapshot.geometry, options_.r_max, snapshot.workers);
    BigVector<std::uint32_t> species(counts_.size() > 1 ? particles.size() : 0);
    snapshot.workers.for_each(species.size(), [&](std::size_t place) {
      species[place] = static_cast<std::uint32_t>(particles[grid.id(place)].species);
    });
    // The counts are whole numbers, so they do not depend on where the batches end.
    for (std::size_t batch = 512; unfinished_.done < particles.size();) {
      const Stopwatch watch;
      count_pairs(grid, species, std::min<std::size_t>(batch, particles.size() - unfinished_.done), snapshot.workers);
      if (watch.seconds() < 0.1) {
        batch *= 2;
      } else if (unfinished_.done < particles.size() && !snapshot.proceed()) {
        return false;
      }
    }
    std::ranges::fill(counts_, 0);
    for (const Particle& particle : particles) ++counts_[particle.species];
    add_samples(1, snapshot.room, unfinished_.sums);
    add_to(begin_sample(snapshot.time, size()), std::exchange(unfinished_, {}).sums);
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    const double samples = sums[samples_at()];
    BoxGeometry mean_geometry = geometry_;
    for (int axis = 0; axis < 3 && samples > 0; ++axis)
      mean_geometry.size[axis] = sums[samples_at() + 2 + axis] / samples;

    const std::vector<double> distances = bin_middles(options_.bins, options_.r_max);
    const double everyone = std::reduce(counts_.begin(), counts_.end());
    std::vector<double> all(options_.bins);
    std::vector<double> by_species(samples_at());
    for (std::size_t bin = 0; bin < options_.bins; ++bin) {
      // How often one ordered pair of an ideal gas would have been counted here.
      const double ideal = sums[samples_at() + 1] * shell_volume(bin, 2 * distances[0], geometry_.dimensions) *
                           (samples > 0 ? share_inside(mean_distance(bin), mean_geometry) : 0);
      for (std::size_t a = 0; a < counts_.size(); ++a) {
        for (std::size_t b = 0; b < counts_.size(); ++b) {
          const double ordered = sums[place_of(a, b, bin)] + sums[place_of(b, a, bin)];
          by_species[place_of(a, b, bin)] = ordered / (ideal * counts_[a] * (counts_[b] - (a == b ? 1 : 0)));
          all[bin] += ordered;
        }
      }
      all[bin] /= ideal * everyone * (everyone - 1);
    }
    return {.axes = {{"r", distances}},
            .arrays = {{"value", {"r"}, all},
                       {"by_species", {species_axis, other_species_axis, "r"}, by_species},
                       {"samples", {}, {samples}}}};
  }

  void transfer(Archive& archive, std::uint32_t version) override {
    archive(counts_);
    if (version >= 2) {
      transfer_sums(archive);
      archive(unfinished_.time, unfinished_.done, unfinished_.sums);
      // Version 2 took the centres in another order, so its unfinished sample begins again.
      if (version == 2) unfinished_ = {};
      return;
    }
    Sums sums;
    double samples = 0;
    archive(sums, samples);
    sums.resize(size());
    add_samples(samples, geometry_.size, sums);
    adopt_sums(std::move(sums), samples);
  }

 private:
  /// The sample that is under way. It has counted the pairs of the first `done` centres. A checkpoint keeps it.
  struct Unfinished {
    double time = -1;
    std::uint64_t done = 0;
    Sums sums;
  };

  /// The sums count each pair in one of its two orders. Then come the number of samples, and the sums of the inverse
  /// volume and of the three sides.
  [[nodiscard]] std::size_t samples_at() const { return counts_.size() * counts_.size() * options_.bins; }
  [[nodiscard]] std::size_t size() const { return samples_at() + 5; }

  void add_samples(double samples, const Vec3& sides, Sums& sums) const {
    add_to(std::span(sums).subspan(samples_at()),
           std::array{samples, samples / volume_of(sides, geometry_.dimensions), samples * sides[0], samples * sides[1],
                      samples * sides[2]});
  }

  /// `species` goes by the grid's places. It is empty if there is only one.
  void count_pairs(const NeighbourGrid& grid, std::span<const std::uint32_t> species, std::size_t batch,
                   Workers& workers) {
    const double bins_per_length = static_cast<double>(options_.bins) / options_.r_max;
    sum_in_parts(batch, unfinished_.sums, workers, [&](std::size_t begin, std::size_t end, std::span<double> pairs) {
      Neighbours found;
      for (std::size_t place = unfinished_.done + begin; place < unfinished_.done + end; ++place) {
        grid.find_later(place, options_.r_max, found);
        const std::span<const std::int32_t> bins = found.bins(bins_per_length, options_.bins);
        if (species.empty()) {
          for (const std::int32_t bin : bins) ++pairs[bin];
          continue;
        }
        for (std::size_t k = 0; k < bins.size(); ++k)
          ++pairs[place_of(species[place], species[found.place(k)], bins[k])];
      }
    });
    unfinished_.done += batch;
  }

  /// The mean distance over the bin's shell. It exceeds the bin's middle, since the outer half has more volume.
  [[nodiscard]] double mean_distance(std::size_t bin) const {
    const double middle = static_cast<double>(bin) + 0.5;
    const double excess = geometry_.dimensions == 2 ? 1 / (12 * middle) : 2 * middle / (12 * middle * middle + 1);
    return (middle + excess) * options_.r_max / static_cast<double>(options_.bins);
  }

  [[nodiscard]] std::size_t place_of(std::size_t a, std::size_t b, std::size_t bin) const {
    return (a * counts_.size() + b) * options_.bins + bin;
  }

  Options options_;
  BoxGeometry geometry_;
  std::vector<double> counts_;
  Unfinished unfinished_;
};

}  // namespace

AnalysisKind rdf_analysis() { return kind_of<Rdf>(); }

}  // namespace carom
