#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis_list.hpp"
#include "analysis/sample_series.hpp"
#include "numerics/block_series.hpp"
#include "particles/state/bond_graph.hpp"

namespace carom {
namespace {

/// The sizes of molecules, which are the groups of particles that bonds connect.
class Chains final : public Analysis {
 public:
  static constexpr const char* name = "chains";
  static constexpr const char* help =
      "The radius of gyration and the end-to-end distance. It runs wherever there are bonds.";
  static constexpr AnalysisNeeds needs{};

  struct Options {};

  static std::vector<Key> keys() { return {}; }

  static constexpr const char* usual_interval_text = "`analysis.interval`, else 100 to 2000 samples";
  /// A chain hardly changes before its beads have flown a diameter.
  static double usual_interval(const AnalysisContext& context) {
    return std::clamp(context.crossing_time, hundredth_of_run(context) / 20, hundredth_of_run(context));
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    if (!context.has_bonds) {
      table.complain(
          "needs bonds; give a species a `chain`, or add a [[bond]]. Of stored frames, only Carom's own have them");
    }
    return {};
  }

  static double memory(const Options& /*options*/, const AnalysisContext& context) {
    return 48 * static_cast<double>(context.subject.largest_number()) + 200 * most_rows;
  }

  static std::vector<AnalysisFigure> figures() {
    return {{"radius_of_gyration", "radius_of_gyration", true}, {"end_to_end_distance", "end_to_end_distance", true}};
  }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Sizes of the chains", .arrays = {"gyration", "end_to_end"}}};
  }

  Chains(const Options& /*options*/, const AnalysisSubject& subject) : subject_(subject) {}

  [[nodiscard]] double next_time() const override { return subject_.times.time_of(series_.samples()); }
  [[nodiscard]] bool needs_last_sample(double transient) const override { return series_.since(transient).empty(); }

  bool sample(const Snapshot& snapshot) override {
    const std::span particles = snapshot.particles();
    if (!graph_) links_ = graph_.emplace(snapshot.bonds, particles.size()).walk();
    // Stored frames may lack the images, so molecules are unwrapped along their bonds.
    unwrapped_.resize(particles.size());
    for (const auto [id, from] : links_) {
      const Vec3 step = nearest_image(particles[id].position - particles[from].position, snapshot.geometry);
      unwrapped_[id] = id == from ? Vec3{} : unwrapped_[from] + step;
    }
    const std::span<double> sums = series_.begin_sample(snapshot.time, snapshot.clock, sum_count);
    for (auto first = links_.begin(), end = first; first != links_.end(); first = end) {
      end = std::find_if(first + 1, links_.end(), [](const BondGraph::Link& link) { return link.id == link.from; });
      add_to(sums, measure({first, end}, particles, snapshot.geometry));
    }
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const std::vector<SampleSeries::Row> rows = series_.rows(subject_.samples);
    AnalysisResult result{.axes = {time_axis(rows)}, .arrays = {{"samples", {}, {0}}}};
    for (const SampleSeries::Row& row : series_.since(transient)) result.arrays.front().values.front() += row.samples;
    for (std::size_t index = 0; const char* curve : {"gyration", "end_to_end"}) {
      for (double& value : result.arrays.emplace_back(over_time(curve, rows, index, index + 1)).values)
        value = std::sqrt(value);
      series_.add_estimate(figures()[index / 2].key, index, transient, result, index + 1);
      double& mean = result.arrays[result.arrays.size() - 2].values.front();
      mean = std::sqrt(mean);
      result.arrays.back().values.front() /= 2 * mean;
      index += 2;
    }
    return result;
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override { archive(series_); }

 private:
  static constexpr std::size_t most_rows = 2048;
  /// The squared radii of gyration and their number, and the same for the end-to-end distances.
  static constexpr std::size_t sum_count = 4;

  /// A molecule that is bonded to its own periodic image has no size, and only an unbranched one has two ends.
  [[nodiscard]] std::array<double, sum_count> measure(std::span<const BondGraph::Link> molecule,
                                                      std::span<const Particle> particles,
                                                      const BoxGeometry& geometry) const {
    double mass = 0;
    Vec3 moment{};
    double squares = 0;
    std::vector<Vec3> ends;
    bool branches = false;
    for (const auto [id, from] : molecule) {
      for (const std::uint32_t other : graph_->of(id)) {
        const Vec3 apart = unwrapped_[id] - unwrapped_[other];
        if (nearest_image(apart, geometry) != apart) return {};
      }
      mass += particles[id].mass;
      moment = moment + unwrapped_[id] * particles[id].mass;
      squares += squared_norm(unwrapped_[id]) * particles[id].mass;
      if (graph_->of(id).size() == 1) ends.push_back(unwrapped_[id]);
      branches = branches || graph_->of(id).size() > 2;
    }
    const bool is_linear = ends.size() == 2 && !branches;
    return {squares / mass - squared_norm(moment * (1 / mass)), 1, is_linear ? squared_norm(ends[0] - ends[1]) : 0,
            is_linear ? 1.0 : 0.0};
  }

  AnalysisSubject subject_;
  SampleSeries series_{most_rows};
  /// These follow from the bonds, so checkpoints need not hold them.
  std::optional<BondGraph> graph_;
  std::vector<BondGraph::Link> links_;
  std::vector<Vec3> unwrapped_;
};

}  // namespace

AnalysisKind chains_analysis() { return kind_of<Chains>(); }

}  // namespace carom
