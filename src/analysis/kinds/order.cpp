#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "analysis/analysis_list.hpp"
#include "analysis/bond_order.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/histograms.hpp"
#include "analysis/sample_series.hpp"
#include "analysis/snapshot_average.hpp"
#include "numerics/block_series.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Bond-orientational order and the crystal fraction over time, and the correlation of the order over distance.
class Order final : public SnapshotAverage {
 public:
  static constexpr const char* name = "order";
  static constexpr const char* help = "Bond-orientational order, psi6 or Q4 and Q6, and the crystal fraction.";
  static constexpr AnalysisNeeds needs{};

  struct Options {
    OrderRule rule;
    double r_max;
    std::size_t bins;
  };

  static std::vector<Key> keys() {
    Key cutoff =
        magnitude_key("cutoff", "", "All centres within this distance are neighbours, instead of the nearest.");
    cutoff.excludes = "neighbours";
    return {{.path = "l",
             .type = Key::Type::integer,
             .lowest = 1,
             .highest = 12,
             .preset = "6",
             .help = "The symmetry: psi_l for disks, and Q_l for spheres."},
            {.path = "neighbours",
             .type = Key::Type::integer,
             .lowest = 1,
             .highest = 100,
             .otherwise = "12 in space; in a plane 6, or 4 with `l = 4`",
             .excludes = "cutoff",
             .mistaken_for = {"analysis.order.neighbors"},
             .help = "So many nearest centres are a particle's neighbours."},
            cutoff,
            {.path = "solid_product",
             .lowest = -1,
             .highest = 1,
             .preset = "0.7",
             .help = "A bond is solid if the normalised product of its ends' order is above this."},
            {.path = "solid_bonds",
             .type = Key::Type::integer,
             .lowest = 1,
             .highest = 100,
             .otherwise = "6, or all neighbours if fewer",
             .help = "A particle with so many solid bonds is crystalline."},
            magnitude_key("r_max", "20 mean spacings for disks, and 5 for spheres",
                          "The largest distance of the correlation; at most half a periodic side."),
            bins_key(100)};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const Box& box = context.subject.box;
    const double spacing = context.spacing();
    OrderRule rule{.degree = static_cast<int>(table["l"].integer()), .solid_product = table["solid_product"].real()};
    if (const auto cutoff = table.find("cutoff")) {
      rule.cutoff = cutoff->real();
      if (rule.cutoff > 5 * spacing)
        cutoff->refuse(fmt::format("that takes in far more than neighbours. Use at most {:.6g}", 5 * spacing));
    }
    if (table.has("neighbours")) rule.neighbours = static_cast<std::size_t>(table["neighbours"].integer());
    rule.fit_to(box, context.diameter);
    const std::int64_t most_bonds =
        rule.cutoff > 0 ? 100 : table.resolve("neighbours", static_cast<std::int64_t>(rule.neighbours)).integer();
    const Setting bonds = table.resolve("solid_bonds", std::min<std::int64_t>(most_bonds, 6));
    if (bonds.integer() > most_bonds)
      bonds.refuse(fmt::format("a particle has {} neighbours. Use at most that", most_bonds));
    rule.solid_bonds = static_cast<std::size_t>(bonds.integer());
    const double usual =
        std::min((rule.is_planar(box.dimensions) ? 20 : 5) * spacing, longest_side(box.size, box.dimensions) / 2);
    return {rule, read_r_max(table, box, usual), read_bins(table)};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return (NeighbourGrid::bytes_a_particle + BondOrder::bytes_a_particle(options.rule)) *
               static_cast<double>(context.subject.largest_number()) +
           300 * most_rows + (32 + 16 * context.subject.copies_of_sums()) * static_cast<double>(options.bins);
  }

  static std::vector<AnalysisFigure> figures() {
    const std::string if_missing = "no order parameters: they end before they are measured";
    return {{"global_order", "average", true, if_missing},
            {"local_order", "average_local", true},
            {"crystal_fraction", "average_crystal_fraction", true}};
  }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Order and crystal fraction", .arrays = {"value", "local", "crystal_fraction"}},
            {.title = "Q4 and Q6", .arrays = {"q4", "q6", "local_q4", "local_q6"}},
            {.title = "Correlation of the order", .arrays = {"correlation"}}};
  }

  Order(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(subject), options_(options), subject_(subject) {
    for (const int degree : {4, 6}) {
      if (!options.rule.is_planar(subject.box.dimensions) && degree != options.rule.degree)
        other_degrees_.push_back(degree);
    }
    if (subject.most_particles) counter_ = 3 + 2 * other_degrees_.size();
  }

  bool sample(const Snapshot& snapshot) override {
    if (snapshot.particles().empty()) {
      begin_sample(snapshot.time, 2 * options_.bins);
      series_.begin_sample(snapshot.time, snapshot.clock, counter_.value_or(0) + 1);
      return true;
    }
    const NeighbourGrid grid(snapshot.particles(), snapshot.geometry, options_.rule.cutoff, snapshot.workers);
    const BondOrder order(grid, subject_.box.dimensions, options_.rule, other_degrees_, snapshot.workers);
    std::array<double, 1> crystalline{};
    sum_in_parts(grid.size(), crystalline, snapshot.workers,
                 [&](std::size_t begin, std::size_t end, std::span<double> count) {
                   for (std::size_t place = begin; place < end; ++place)
                     count[0] += order.is_crystalline(place) ? 1 : 0;
                 });
    correlate(grid, order, begin_sample(snapshot.time, 2 * options_.bins), snapshot.workers);
    std::vector<double> row{crystalline[0] / static_cast<double>(grid.size())};
    for (const BondOrder::Means& means : order.means()) row.insert(row.end(), {means.global, means.local});
    if (counter_) row.push_back(1);
    add_to(series_.begin_sample(snapshot.time, snapshot.clock, row.size()), row);
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, 2 * options_.bins);
    std::vector<double> correlation(options_.bins);
    for (std::size_t bin = 0; bin < options_.bins; ++bin) correlation[bin] = sums[2 * bin + 1] / sums[2 * bin];
    const std::vector<SampleSeries::Row> rows = series_.rows(subject_.samples);
    AnalysisResult result{.axes = {{"r", bin_middles(options_.bins, options_.r_max)}, time_axis(rows)},
                          .arrays = {over_time("value", rows, 1, counter_),
                                     over_time("local", rows, 2, counter_),
                                     over_time("crystal_fraction", rows, 0, counter_),
                                     {"correlation", {"r"}, correlation},
                                     {"samples", {}, {static_cast<double>(series_.samples())}}}};
    for (const int degree : {4, 6}) {
      if (options_.rule.is_planar(subject_.box.dimensions)) break;
      const auto other = std::ranges::find(other_degrees_, degree);
      const std::size_t at = other == other_degrees_.end() ? 1 : 3 + 2 * (other - other_degrees_.begin());
      result.arrays.push_back(over_time(fmt::format("q{}", degree), rows, at, counter_));
      result.arrays.push_back(over_time(fmt::format("local_q{}", degree), rows, at + 1, counter_));
    }
    constexpr double after_start = std::numeric_limits<double>::min();
    if (subject_.skips_start && !series_.since(after_start).empty()) transient = std::max(transient, after_start);
    series_.add_estimate("average", 1, transient, result, counter_);
    series_.add_estimate("average_local", 2, transient, result, counter_);
    series_.add_estimate("average_crystal_fraction", 0, transient, result, counter_);
    return result;
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override {
    transfer_sums(archive);
    archive(series_);
  }

 private:
  static constexpr std::size_t most_rows = 4096;

  /// Adds the number of pairs and the product of their order to each bin. All pairs of a large system would cost far
  /// more than the order itself, so only those around some evenly spread particles count, and others in each sample.
  void correlate(const NeighbourGrid& grid, const BondOrder& order, Sums& sums, Workers& workers) const {
    const auto count = static_cast<double>(grid.size());
    Neighbours trial;
    double most_pairs = 1;
    for (std::size_t tenth = 0; tenth < 10; ++tenth) {
      grid.find(grid.size() * (2 * tenth + 1) / 20, options_.r_max, trial);
      most_pairs = std::max(most_pairs, static_cast<double>(trial.size()));
    }
    const double centres = std::min(std::ceil(std::max(2 * count, 5e5) / most_pairs), count);
    const double offset = subject_.times.draw(series_.samples(), 1);
    const double bins_per_length = static_cast<double>(options_.bins) / options_.r_max;
    const auto add = [&](std::size_t begin, std::size_t end, std::span<double> own) {
      Neighbours found;
      for (std::size_t centre = begin; centre < end; ++centre) {
        const auto place =
            static_cast<std::size_t>(std::min((static_cast<double>(centre) + offset) * count / centres, count - 1));
        grid.find(place, options_.r_max, found);
        for (std::size_t k = 0; const std::size_t bin : found.bins(bins_per_length, options_.bins)) {
          ++own[2 * bin];
          own[2 * bin + 1] += order.product(place, found.place(k++));
        }
      }
    };
    sum_in_parts(static_cast<std::size_t>(centres), sums, workers, add);
  }

  Options options_;
  AnalysisSubject subject_;
  /// Spheres get Q4 and Q6 whatever the rule's degree.
  std::vector<int> other_degrees_;
  /// Its sums are the crystal fraction, and then the global and the local order of each degree.
  SampleSeries series_{most_rows};
  /// Where the number changes, one more sum counts the samples that had particles.
  SampleSeries::Counter counter_;
};

}  // namespace

AnalysisKind order_analysis() { return kind_of<Order>(); }

}  // namespace carom
