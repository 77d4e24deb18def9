#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "analysis/analysis.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

/// Lags are 1 to 8 intervals, then 5 to 8 times each power of two. Each power keeps one origin, which it renews after
/// its longest lag: so memory grows with the logarithm of the run's length.
class Msd final : public Analysis {
 public:
  Msd(const MsdOptions& options, const AnalysisSubject& subject)
      : subject_(subject), counts_(subject.species), origins_(1) {
    for (std::size_t level = 0; level < 58; ++level) {
      for (std::uint64_t units = level == 0 ? 1 : 5; units <= units_an_origin; ++units)
        lags_.push_back({units << level, level});
    }
    shown_ = static_cast<std::size_t>(std::max<std::ptrdiff_t>(last_within(options.longest_lag) + 1, 1));
  }

  void sample(std::span<const Particle> particles, Workers& workers) override {
    const std::vector<Vec3> places = centred_places(particles, workers);
    for (std::size_t index = 0; lags_[index].intervals <= samples_; ++index) {
      const Lag& lag = lags_[index];
      if ((samples_ - 1) % (units_an_origin << lag.level) + 1 != lag.intervals) continue;
      origin_counts_.resize(std::max(origin_counts_.size(), index + 1));
      squares_.resize(origin_counts_.size() * counts_.size());
      ++origin_counts_[index];
      const std::vector<Vec3>& origin = origins_[lag.level];
      sum_in_parts(places.size(), std::span(squares_).subspan(index * counts_.size(), counts_.size()), workers,
                   [&](std::size_t begin, std::size_t end, std::span<double> sums) {
                     for (std::size_t id = begin; id < end; ++id)
                       sums[particles[id].species] += squared_norm(places[id] - origin[id]);
                   });
    }
    // The next power takes over the first origin before that is renewed.
    if (samples_ == units_an_origin << (origins_.size() - 1)) origins_.push_back(origins_.back());
    for (std::size_t level = 0; level < origins_.size(); ++level) {
      if (samples_ % (units_an_origin << level) == 0) origins_[level] = places;
    }
    if (samples_++ > 0) return;
    for (const Particle& particle : particles) ++counts_[particle.species];
  }

  [[nodiscard]] AnalysisResult result() const override {
    std::vector<double> times;
    std::vector<double> origins = origin_counts_;
    std::vector<double> squares = squares_;
    origins.resize(shown_);
    squares.resize(shown_ * counts_.size());
    std::vector<double> all;
    std::vector<double> by_species(squares.size());
    for (std::size_t index = 0; index < shown_; ++index) {
      times.push_back(static_cast<double>(lags_[index].intervals) * subject_.interval);
      const std::span sums = std::span(squares).subspan(index * counts_.size(), counts_.size());
      all.push_back(std::accumulate(sums.begin(), sums.end(), 0.0) /
                    (origins[index] * std::reduce(counts_.begin(), counts_.end())));
      for (std::size_t kind = 0; kind < counts_.size(); ++kind) {
        by_species[kind * shown_ + index] = sums[kind] / (origins[index] * counts_[kind]);
      }
    }
    std::vector<double> diffusions(counts_.size());
    for (std::size_t kind = 0; kind < counts_.size(); ++kind)
      diffusions[kind] = diffusion(std::span(by_species).subspan(kind * shown_));
    return {"msd",
            "time",
            times,
            counts_.size(),
            {{"value", 0, true, all},
             {"by_species", 1, true, by_species},
             {"origins", 0, true, origins},
             {"diffusion", 0, false, {diffusion(all)}},
             {"diffusion_by_species", 1, false, diffusions},
             {"samples", 0, false, {static_cast<double>(samples_)}}}};
  }

  void transfer(Archive& archive) override {
    archive(counts_, origin_counts_, squares_, samples_);
    archive.seal();
    origins_.resize(std::bit_width((std::max<std::uint64_t>(samples_, 1) - 1) / units_an_origin) + 1);
    for (std::vector<Vec3>& origin : origins_) archive.in_bulk(origin);
  }

 private:
  static constexpr std::uint64_t units_an_origin = 8;

  struct Lag {
    std::uint64_t intervals;
    std::size_t level;
  };

  /// Unwrapped, and from the centre of mass unless a particle is alone.
  [[nodiscard]] std::vector<Vec3> centred_places(std::span<const Particle> particles, Workers& workers) const {
    std::vector<Vec3> places(particles.size());
    std::array<double, 4> moments{};
    sum_in_parts(places.size(), moments, workers, [&](std::size_t begin, std::size_t end, std::span<double> sums) {
      for (std::size_t id = begin; id < end; ++id) {
        places[id] = unwrapped_position(particles[id], subject_.box);
        for (int axis = 0; axis < 3; ++axis) sums[axis] += particles[id].mass * places[id][axis];
        sums[3] += particles[id].mass;
      }
    });
    const Vec3 centre = Vec3{moments[0], moments[1], moments[2]} * (places.size() > 1 ? 1 / moments[3] : 0);
    workers.for_each(places.size(), [&](std::size_t id) { places[id] = places[id] - centre; });
    return places;
  }

  [[nodiscard]] std::ptrdiff_t last_within(std::uint64_t intervals) const {
    return std::ranges::upper_bound(lags_, intervals, {}, &Lag::intervals) - lags_.begin() - 1;
  }

  /// From the slope between about a sixteenth and a quarter of the measured time.
  [[nodiscard]] double diffusion(std::span<const double> msd) const {
    const std::uint64_t measured = std::min(samples_, 4 * lags_[shown_ - 1].intervals);
    const auto early = last_within(measured / 16);
    const auto late = last_within(measured / 4);
    if (early < 0 || early == late) return std::numeric_limits<double>::quiet_NaN();
    const double elapsed = static_cast<double>(lags_[late].intervals - lags_[early].intervals) * subject_.interval;
    return (msd[late] - msd[early]) / (2 * subject_.box.dimensions * elapsed);
  }

  AnalysisSubject subject_;
  std::vector<double> counts_;
  std::vector<Lag> lags_;
  /// How many of them the result has.
  std::size_t shown_ = 0;
  std::vector<double> origin_counts_;
  std::vector<std::vector<Vec3>> origins_;
  /// By lag, then species.
  std::vector<double> squares_;
  std::uint64_t samples_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_analysis(const MsdOptions& options, const AnalysisSubject& subject) {
  return std::make_unique<Msd>(options, subject);
}

}  // namespace carom
