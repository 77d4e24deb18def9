#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/histograms.hpp"
#include "analysis/neighbour_grid.hpp"
#include "analysis/open_room.hpp"
#include "analysis/snapshot_average.hpp"
#include "collide/open_volume.hpp"
#include "core/stopwatch.hpp"
#include "numerics/block_series.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The radial distribution function g(r): how often pairs are found at each distance, relative to an ideal gas in the
/// same open volume. A sample with a long range can take minutes, so it works in batches, and a stop can interrupt it.
class Rdf final : public SnapshotAverage {
 public:
  static constexpr const char* name = "rdf";
  static constexpr const char* help = "The radial distribution function, g(r).";
  static constexpr AnalysisNeeds needs{};
  static constexpr std::uint32_t archive_version = 4;

  struct Options {
    double r_max;
    std::size_t bins;
    /// Whether the ideal gas is counted for each sample, since a mean box and one number of particles do not describe
    /// it.
    bool counts_ideal_gas;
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
    return {read_r_max(table, box, usual), read_bins(table),
            context.obstacles_take_room || context.subject.most_particles || context.subject.walls_have_travelled()};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    const auto species = static_cast<double>(context.subject.species);
    return (NeighbourGrid::bytes_a_particle + 4) * static_cast<double>(context.subject.largest_number()) +
           (options.counts_ideal_gas ? 2 : 1) * (32 + 8 * context.subject.copies_of_sums()) * species * species *
               static_cast<double>(options.bins);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Pair distribution g(r)", .array_by_species = "by_species"}};
  }

  Rdf(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(subject), options_(options), box_(subject.box), counts_(subject.species) {}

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
    add_samples(1, snapshot.bounds.size(), unfinished_.sums);
    if (options_.counts_ideal_gas) add_ideal_gas(snapshot, unfinished_.sums);
    add_to(begin_sample(snapshot.time, size()), std::exchange(unfinished_, {}).sums);
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    const double samples = sums[samples_at()];
    const std::vector<double> distances = bin_middles(options_.bins, options_.r_max);
    const Ideal ideal = options_.counts_ideal_gas ? ideal_of_samples(sums) : ideal_in_mean_box(sums);
    const auto ratio = [](double found, double expected) { return expected > 0 ? found / expected : undefined; };
    std::vector<double> all(options_.bins);
    std::vector<double> by_species(samples_at());
    for (std::size_t bin = 0; bin < options_.bins; ++bin) {
      for (std::size_t a = 0; a < counts_.size(); ++a) {
        for (std::size_t b = 0; b < counts_.size(); ++b) {
          const double ordered = sums[place_of(a, b, bin)] + sums[place_of(b, a, bin)];
          by_species[place_of(a, b, bin)] = ratio(ordered, ideal.by_species[place_of(a, b, bin)]);
          all[bin] += ordered;
        }
      }
      all[bin] = ratio(all[bin], ideal.all[bin]);
    }
    return {.axes = {{"r", distances}},
            .arrays = {{"value", {"r"}, all},
                       {"by_species", {species_axis, other_species_axis, "r"}, by_species},
                       {"samples", {}, {samples}}}};
  }

  void transfer(Archive& archive, std::uint32_t version) override {
    // A run that an earlier version began goes on without regard to its obstacles.
    if (version < 4) options_.counts_ideal_gas = false;
    if (version >= 4) archive(options_.counts_ideal_gas);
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
    add_samples(samples, box_.size, sums);
    adopt_sums(std::move(sums), samples);
  }

 private:
  /// The sample that is under way. It has counted the pairs of the first `done` centres. A checkpoint keeps it.
  struct Unfinished {
    double time = -1;
    std::uint64_t done = 0;
    Sums sums;
  };

  /// How often the ordered pairs of an ideal gas would have been counted in each bin.
  struct Ideal {
    std::vector<double> all;
    std::vector<double> by_species;
  };

  /// The sums count each pair in one of its two orders. Then come the number of samples, and the sums of the inverse
  /// volume and of the three sides. The ideal gas' pairs come last, if they are counted.
  [[nodiscard]] std::size_t samples_at() const { return counts_.size() * counts_.size() * options_.bins; }
  [[nodiscard]] std::size_t ideal_at() const { return samples_at() + 5; }
  [[nodiscard]] std::size_t size() const { return ideal_at() + (options_.counts_ideal_gas ? samples_at() : 0); }
  [[nodiscard]] double width() const { return options_.r_max / static_cast<double>(options_.bins); }

  void add_ideal_gas(const Snapshot& snapshot, Sums& sums) {
    const std::span shares = shares_.at(snapshot.bounds, box_, snapshot.stage, [&](const Bounds& bounds) {
      std::vector<double> distances(options_.bins);
      for (std::size_t bin = 0; bin < options_.bins; ++bin) distances[bin] = mean_distance(bin);
      std::vector<double> open = open_shares_at(distances, snapshot.geometry, bounds, snapshot.workers);
      const double of_whole = open_share(snapshot.geometry, bounds);
      for (double& share : open) share /= of_whole;
      return open;
    });
    const double volume = volume_of(snapshot.bounds.size(), box_.dimensions);
    for (std::size_t a = 0; a < counts_.size(); ++a) {
      for (std::size_t b = 0; b < counts_.size(); ++b) {
        const double pairs = counts_[a] * (counts_[b] - (a == b ? 1 : 0));
        for (std::size_t bin = 0; bin < options_.bins; ++bin) {
          sums[ideal_at() + place_of(a, b, bin)] +=
              pairs * shares[bin] * shell_volume(bin, width(), box_.dimensions) / volume;
        }
      }
    }
  }

  [[nodiscard]] Ideal ideal_of_samples(const Sums& sums) const {
    const std::span counted = std::span(sums).subspan(ideal_at());
    Ideal ideal{std::vector<double>(options_.bins), {counted.begin(), counted.end()}};
    for (std::size_t at = 0; at < counted.size(); ++at) ideal.all[at % options_.bins] += counted[at];
    return ideal;
  }

  [[nodiscard]] Ideal ideal_in_mean_box(const Sums& sums) const {
    Ideal ideal{std::vector<double>(options_.bins), std::vector<double>(samples_at())};
    const double samples = sums[samples_at()];
    if (samples == 0) return ideal;
    BoxGeometry mean_geometry = geometry_of(box_);
    for (int axis = 0; axis < 3; ++axis) mean_geometry.size[axis] = sums[samples_at() + 2 + axis] / samples;
    const double everyone = std::reduce(counts_.begin(), counts_.end());
    for (std::size_t bin = 0; bin < options_.bins; ++bin) {
      const double of_one_pair = sums[samples_at() + 1] * shell_volume(bin, width(), box_.dimensions) *
                                 share_between_walls(mean_distance(bin), mean_geometry);
      ideal.all[bin] = of_one_pair * everyone * (everyone - 1);
      for (std::size_t a = 0; a < counts_.size(); ++a) {
        for (std::size_t b = 0; b < counts_.size(); ++b)
          ideal.by_species[place_of(a, b, bin)] = of_one_pair * counts_[a] * (counts_[b] - (a == b ? 1 : 0));
      }
    }
    return ideal;
  }

  void add_samples(double samples, const Vec3& sides, Sums& sums) const {
    add_to(std::span(sums).subspan(samples_at(), 5),
           std::array{samples, samples / volume_of(sides, box_.dimensions), samples * sides[0], samples * sides[1],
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
    const double excess = box_.dimensions == 2 ? 1 / (12 * middle) : 2 * middle / (12 * middle * middle + 1);
    return (middle + excess) * options_.r_max / static_cast<double>(options_.bins);
  }

  [[nodiscard]] std::size_t place_of(std::size_t a, std::size_t b, std::size_t bin) const {
    return (a * counts_.size() + b) * options_.bins + bin;
  }

  Options options_;
  Box box_;
  std::vector<double> counts_;
  Unfinished unfinished_;
  SharesByRoom shares_;
};

}  // namespace

AnalysisKind rdf_analysis() { return kind_of<Rdf>(); }

}  // namespace carom
