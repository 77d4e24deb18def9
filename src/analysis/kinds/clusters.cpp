#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/neighbour_grid.hpp"
#include "analysis/sample_series.hpp"
#include "analysis/snapshot_average.hpp"
#include "collide/band_table.hpp"
#include "numerics/block_series.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Balls that stick together count as linked.
double usual_range(const Conditions& conditions) {
  const Potentials potentials(conditions);
  double range = potentials.usual.empty() ? 0 : potentials.usual.front().range;
  for (const auto& [pair, steps] : potentials.by_species)
    range = std::max(range, steps.empty() ? 0 : steps.front().range);
  return range > 0 ? range : 1.1;
}

/// The sizes of the groups of particles that chains of near neighbours connect.
class Clusters final : public SnapshotAverage {
 public:
  static constexpr const char* name = "clusters";
  static constexpr const char* help = "The sizes of clusters of particles that nearly touch.";
  static constexpr AnalysisNeeds needs{};

  /// One of the two is zero.
  struct Options {
    double range;
    double cutoff;
  };

  static std::vector<Key> keys() {
    Key cutoff = magnitude_key("cutoff", "", "Centres within this distance are linked, whatever their radii.");
    cutoff.excludes = "range";
    return {{.path = "range",
             .lowest = 1,
             .highest = 1e6,
             .otherwise = "that of the outermost step, else 1.1",
             .excludes = "cutoff",
             .help = "Two particles are linked within so many times their contact distance."},
            cutoff};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const bool has_cutoff = table.has("cutoff");
    if (!has_cutoff && !context.has_radii) {
      table.complain(
          "links particles by their radii, which the file does not give; set its cutoff to a distance between centres, "
          "or set species.0.radius");
    }
    const Setting given = has_cutoff ? table["cutoff"] : table.resolve("range", usual_range(context.conditions));
    const double longest = 5 * context.spacing() / (has_cutoff ? 1 : context.diameter);
    if (given.real() > std::max(longest, has_cutoff ? 0 : std::max(usual_range(context.conditions), 2.0)))
      given.refuse(fmt::format("that links everything. Use at most {:.6g}", longest));
    return {has_cutoff ? 0 : given.real(), has_cutoff ? given.real() : 0};
  }

  static double memory(const Options& /*options*/, const AnalysisContext& context) {
    return (NeighbourGrid::bytes_a_particle + 24) * static_cast<double>(context.subject.largest_number()) +
           200 * most_rows +
           (48 + 16 * context.subject.copies_of_sums()) * static_cast<double>(first_sizes(context.subject).size());
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Clusters of each size", .style = AnalysisPlot::Style::logarithmic},
            {.title = "Sizes of clusters", .arrays = {"largest", "mean_size"}}};
  }

  Clusters(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(subject), options_(options), subject_(subject), first_sizes_(first_sizes(subject)) {
    if (subject.most_particles) counter_ = 3;
  }

  bool sample(const Snapshot& snapshot) override {
    std::vector<std::uint32_t> sizes(snapshot.particles().size());
    for (const std::uint32_t root : find_roots(snapshot)) ++sizes[root];
    Sums& sums = begin_sample(snapshot.time, size());
    ++sums.back();
    double count = 0;
    double largest = 0;
    double squares = 0;
    for (const std::uint32_t members : sizes) {
      if (members == 0) continue;
      const auto bin = members <= most_exact
                           ? members - 1
                           : std::ranges::upper_bound(first_sizes_, members) - first_sizes_.begin() - 1;
      ++sums[2 * bin];
      sums[2 * bin + 1] += members;
      ++count;
      largest = std::max<double>(largest, members);
      squares += static_cast<double>(members) * members;
    }
    const auto everyone = static_cast<double>(sizes.size());
    add_to(series_.begin_sample(snapshot.time, snapshot.clock, counter_ ? 4 : 3),
           std::array{count, largest, squares / std::max(everyone, 1.0), std::min(everyone, 1.0)});
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    // If there have been more particles than expected, the last bin takes all larger clusters too.
    const auto bins = static_cast<std::size_t>(std::ranges::upper_bound(first_sizes_, subject_.largest_number()) -
                                               first_sizes_.begin());
    std::vector<double> sizes(bins);
    std::vector<double> counts(bins);
    std::vector<double> shares(bins);
    for (std::size_t bin = 0; bin + 1 < first_sizes_.size(); ++bin) {
      counts[std::min(bin, bins - 1)] += sums[2 * bin];
      shares[std::min(bin, bins - 1)] += sums[2 * bin + 1];
    }
    const double members = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      sizes[bin] = static_cast<double>(first_sizes_[bin] + first_sizes_[bin + 1] - 1) / 2;
      counts[bin] /= sums.back();
      shares[bin] /= members;
    }
    const std::vector<SampleSeries::Row> rows = series_.rows(subject_.samples);
    return {.axes = {time_axis(rows), {"size", sizes, std::nullopt}},
            .arrays = {{"value", {"size"}, counts},
                       {"share", {"size"}, shares},
                       over_time("count", rows, 0),
                       over_time("largest", rows, 1),
                       over_time("mean_size", rows, 2, counter_),
                       {"samples", {}, {sums.back()}}}};
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override {
    transfer_sums(archive);
    archive(series_);
  }

 private:
  static constexpr std::size_t most_rows = 4096;
  static constexpr std::size_t most_exact = 4096;

  /// The least size in each bin, and then one more than there can be particles. Bins of large clusters are 1 % wide.
  static std::vector<std::size_t> first_sizes(const AnalysisSubject& subject) {
    const std::size_t particles = subject.most_particles ? static_cast<std::size_t>(max_particles) : subject.particles;
    std::vector<std::size_t> sizes;
    for (std::size_t size = 1; size <= particles; size += size <= most_exact ? 1 : size / 100) sizes.push_back(size);
    sizes.push_back(particles + 1);
    return sizes;
  }

  /// Each bin has the number of its clusters and of their members. The number of samples comes last.
  [[nodiscard]] std::size_t size() const { return 2 * (first_sizes_.size() - 1) + 1; }

  /// Gives the same number to all particles of a cluster. Threads find the links, a batch at a time, and one then joins
  /// their ends by union-find.
  [[nodiscard]] std::vector<std::uint32_t> find_roots(const Snapshot& snapshot) const {
    const std::span particles = snapshot.particles();
    const NeighbourGrid grid(particles, snapshot.geometry, options_.cutoff, snapshot.workers);
    BigVector<Ball> balls(grid.size());
    snapshot.workers.for_each(grid.size(), [&](std::size_t place) {
      balls[place] = {particles[grid.id(place)].radius, particles[grid.id(place)].species};
    });
    const bool are_equal = std::ranges::all_of(balls, [&](const Ball& ball) { return ball.radius == balls[0].radius; });

    std::vector<std::uint32_t> parents(grid.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](std::uint32_t place) {
      while (parents[place] != place) place = parents[place] = parents[parents[place]];
      return place;
    };
    constexpr std::size_t places_a_task = 512;
    std::vector<Links> batch(8 * static_cast<std::size_t>(snapshot.workers.count()));
    for (std::size_t first = 0; first < grid.size(); first += batch.size() * places_a_task) {
      snapshot.workers.run(batch.size(), [&](std::size_t task, int /*worker*/) {
        batch[task].clear();
        Neighbours found;
        const std::size_t begin = first + task * places_a_task;
        for (std::size_t place = begin; place < std::min(begin + places_a_task, grid.size()); ++place)
          link(place, grid, balls, are_equal, snapshot.geometry.contacts, found, batch[task]);
      });
      for (const Links& links : batch) {
        for (const auto [place, other] : links) {
          const auto [lower, higher] = std::minmax({root_of(place), root_of(other)});
          parents[higher] = lower;
        }
      }
    }
    // Every parent comes before its child, so one pass leads each to its root.
    for (std::uint32_t& parent : parents) parent = parents[parent];
    return parents;
  }

  struct Ball {
    double radius;
    std::int32_t species;
  };
  using Links = std::vector<std::array<std::uint32_t, 2>>;

  /// The larger ball of a pair finds the link, so a few large ones do not make every search long.
  void link(std::size_t place, const NeighbourGrid& grid, std::span<const Ball> balls, bool are_equal,
            const ContactTable& contacts, Neighbours& found, Links& links) const {
    const Ball& ball = balls[place];
    // Balls that touch count even at a range of 1, where rounding may have parted them.
    const double range = options_.range * (1 + 1e-9);
    const double reach = options_.cutoff + 2 * ball.radius * range * contacts.largest_factor();
    if (are_equal || options_.cutoff > 0) {
      grid.find_later(place, reach, found);
    } else {
      grid.find(place, reach, found);
    }
    for (std::size_t k = 0; k < found.size(); ++k) {
      const Ball& other = balls[found.place(k)];
      const double limit =
          options_.cutoff + (ball.radius + other.radius) * range * contacts.factor(ball.species, other.species);
      if (found.squared_distance(k) < limit * limit)
        links.push_back({static_cast<std::uint32_t>(place), static_cast<std::uint32_t>(found.place(k))});
    }
  }

  Options options_;
  AnalysisSubject subject_;
  std::vector<std::size_t> first_sizes_;
  /// Its sums are the number of clusters, the largest size, and the mean size of a particle's cluster.
  SampleSeries series_{most_rows};
  /// Where the number changes, one more sum counts the samples that had particles.
  SampleSeries::Counter counter_;
};

}  // namespace

AnalysisKind clusters_analysis() { return kind_of<Clusters>(); }

}  // namespace carom
