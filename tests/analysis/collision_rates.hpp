#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "analysis/analysis_kind.hpp"
#include "analysis/histograms.hpp"

namespace carom::test {

/// An analysis that Carom does not have, written as a built-in one would be. In each of a few consecutive windows of
/// time, it finds the rates of collisions with balls and with walls, and the balls' mean height at the window's end.
class CollisionRates final : public Analysis {
 public:
  static constexpr const char* name = "rates";
  static constexpr const char* help = "How often balls collide, over time.";
  static constexpr AnalysisNeeds needs{.fluxes = true};

  struct Options {
    std::size_t windows;
  };

  static std::vector<Key> keys() {
    return {{.path = "windows",
             .type = Key::Type::integer,
             .lowest = 1,
             .highest = 100,
             .preset = "4",
             .help = "Each is one interval long."}};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const Setting windows = table["windows"];
    if (static_cast<double>(windows.integer()) * context.subject.times.interval > context.subject.measured_time)
      windows.refuse("they do not fit into the measured time. Use fewer");
    return {static_cast<std::size_t>(windows.integer())};
  }

  static double memory(const Options& options, const AnalysisContext& /*context*/) {
    return 100 + 24 * static_cast<double>(options.windows);
  }

  static std::vector<AnalysisFigure> figures() {
    return {{"last_rate", "last_rate", false, "no last rate: they end too soon"}};
  }
  static std::vector<AnalysisPlot> plots() { return {{.title = "Collisions per unit of time"}}; }

  CollisionRates(const Options& options, const AnalysisSubject& subject)
      : windows_(options.windows),
        interval_(subject.times.interval),
        rates_(2 * windows_, std::numeric_limits<double>::quiet_NaN()),
        heights_(windows_, std::numeric_limits<double>::quiet_NaN()) {}

  [[nodiscard]] double next_time() const override {
    return samples_ <= windows_ ? static_cast<double>(samples_) * interval_ : never;
  }
  [[nodiscard]] bool needs_last_sample(double /*transient*/) const override { return false; }

  bool sample(const Snapshot& snapshot) override {
    const std::array counts{snapshot.state->tally.collisions, snapshot.state->tally.wall_collisions};
    if (samples_ > 0) {
      const std::size_t window = samples_ - 1;
      for (std::size_t partner = 0; partner < 2; ++partner) {
        rates_[partner * windows_ + window] =
            static_cast<double>(counts[partner] - earlier_counts_[partner]) / (snapshot.time - earlier_time_);
      }
      heights_[window] = mean_height(snapshot) / snapshot.geometry.size[1];
    }
    earlier_counts_ = counts;
    earlier_time_ = snapshot.time;
    ++samples_;
    return true;
  }

  [[nodiscard]] AnalysisResult result(double /*transient*/) const override {
    return {.axes = {{"partner", {0, 1}}, {"time", bin_middles(windows_, static_cast<double>(windows_) * interval_)}},
            .arrays = {{"value", {"partner", "time"}, rates_},
                       {"height", {"time"}, heights_},
                       {"last_rate", {}, {rates_[windows_ - 1]}}}};
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override {
    archive(samples_, earlier_time_, earlier_counts_, rates_, heights_);
  }

 private:
  static double mean_height(const Snapshot& snapshot) {
    const std::span particles = snapshot.particles();
    std::array<double, 1> sum{};
    sum_in_parts(particles.size(), sum, snapshot.workers,
                 [&](std::size_t begin, std::size_t end, std::span<double> part) {
                   for (std::size_t id = begin; id < end; ++id) part[0] += particles[id].position[1];
                 });
    return sum[0] / static_cast<double>(particles.size());
  }

  std::size_t windows_;
  double interval_;
  std::uint64_t samples_ = 0;
  double earlier_time_ = 0;
  std::array<std::int64_t, 2> earlier_counts_{};
  std::vector<double> rates_;
  std::vector<double> heights_;
};

inline AnalysisKind rates_analysis() { return kind_of<CollisionRates>(); }

}  // namespace carom::test
