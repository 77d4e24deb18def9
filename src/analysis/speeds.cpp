#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/analysis.hpp"
#include "core/vector_math.hpp"
#include "numerics/portable_math.hpp"

namespace carom {
namespace {

class Speeds final : public Analysis {
 public:
  Speeds(const SpeedOptions& options, const AnalysisSubject& subject)
      : options_(options), subject_(subject), range_(options.v_max.value_or(0)), sums_(subject.species * row()) {}

  void sample(std::span<const Particle> particles, Workers& workers) override {
    if (!options_.v_max) widen_for(particles);
    const auto bins = static_cast<double>(options_.bins);
    sum_in_parts(particles.size(), sums_, workers, [&](std::size_t begin, std::size_t end, std::span<double> sums) {
      for (const Particle& particle : particles.subspan(begin, end - begin)) {
        const std::span own = sums.subspan(static_cast<std::size_t>(particle.species) * row());
        const double squared = squared_norm(particle.velocity);
        const double bin = squared > 0 ? std::sqrt(squared) / range_ * bins : 0;
        if (bin < bins) ++own[static_cast<std::size_t>(bin)];
        ++own[options_.bins];
        own[options_.bins + 1] += particle.mass * squared;
      }
    });
    ++samples_;
  }

  [[nodiscard]] AnalysisResult result() const override {
    const std::size_t bins = options_.bins;
    const double range = range_ > 0 ? range_ : 1;
    const double width = range / static_cast<double>(bins);
    std::vector<double> all(bins);
    std::vector<double> by_species;
    std::vector<double> temperatures;
    double everyone = 0;
    for (std::size_t kind = 0; kind < subject_.species; ++kind) {
      const std::span own = std::span(sums_).subspan(kind * row());
      everyone += own[bins];
      temperatures.push_back(own[bins + 1] / (subject_.box.dimensions * own[bins]));
      for (std::size_t bin = 0; bin < bins; ++bin) {
        all[bin] += own[bin];
        by_species.push_back(own[bin] / (own[bins] * width));
      }
    }
    for (double& density : all) density /= everyone * width;
    return {"speeds",
            "speed",
            bin_middles(bins, range),
            subject_.species,
            {{"value", 0, true, all},
             {"by_species", 1, true, by_species},
             {"temperature_by_species", 1, false, temperatures},
             {"samples", 0, false, {samples_}}}};
  }

  void transfer(Archive& archive) override { archive(range_, sums_, samples_); }

 private:
  /// For each species: the bins, the count, and twice the kinetic energy.
  [[nodiscard]] std::size_t row() const { return options_.bins + 2; }

  void widen_for(std::span<const Particle> particles) {
    double fastest = 0;
    for (const Particle& particle : particles) fastest = std::max(fastest, squared_norm(particle.velocity));
    if (fastest == 0) return;
    fastest = std::sqrt(fastest);
    if (range_ == 0) range_ = 2 * floor_power_of_two(fastest);
    for (; range_ <= fastest; range_ *= 2) {
      for (std::size_t first = 0; first < sums_.size(); first += row()) {
        for (std::size_t bin = 1; bin < options_.bins; ++bin)
          sums_[first + bin / 2] += std::exchange(sums_[first + bin], 0);
      }
    }
  }

  SpeedOptions options_;
  AnalysisSubject subject_;
  double range_;
  std::vector<double> sums_;
  double samples_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_analysis(const SpeedOptions& options, const AnalysisSubject& subject) {
  return std::make_unique<Speeds>(options, subject);
}

}  // namespace carom
