#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/analysis.hpp"
#include "numerics/sine.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

/// Centres sorted into cells at least `range` wide. Where there would be too many, cells a fixed stride apart share
/// their place.
class SortedCentres {
 public:
  struct Centre {
    Vec3 position;
    std::uint32_t cell;
    std::uint32_t species;
  };

  SortedCentres(std::span<const Particle> particles, const Space& space, double range) : centres_(particles.size()) {
    Vec3 counts{1, 1, 1};
    Vec3 folds{1, 1, 1};
    for (int axis = 0; axis < space.dimensions; ++axis)
      counts[axis] = std::clamp(std::floor(space.size[axis] / range), 1.0, 1e15);
    while (counts[0] * counts[1] * counts[2] > static_cast<double>(particles.size()) + 64) {
      const auto longest = std::ranges::max_element(counts) - counts.begin();
      counts[longest] = std::floor(counts[longest] / 2);
      folds[longest] *= 2;
    }
    for (int axis = 0; axis < 3; ++axis) counts_[axis] = static_cast<std::int64_t>(counts[axis]);
    const auto cell_of = [&](const Particle& particle) {
      std::int64_t cell = 0;
      for (int axis = space.dimensions - 1; axis >= 0; --axis) {
        const double place = particle.position[axis] / space.size[axis] * counts[axis] * folds[axis];
        cell = cell * counts_[axis] + floor_mod(floor_to_integer(place), counts_[axis]);
      }
      return static_cast<std::uint32_t>(cell);
    };
    starts_.resize(static_cast<std::size_t>(counts_[0] * counts_[1] * counts_[2]) + 2);
    for (const Particle& particle : particles) ++starts_[cell_of(particle) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Particle& particle : particles) {
      const std::uint32_t cell = cell_of(particle);
      centres_[starts_[cell + 1]++] = {particle.position, cell, static_cast<std::uint32_t>(particle.species)};
    }
  }

  const Centre& operator[](std::size_t index) const { return centres_[index]; }

  /// Visits the earlier centres in the same and the adjacent cells, once each.
  template <class Visit>
  void for_earlier_neighbours(std::size_t index, const Visit& visit) const {
    const std::int64_t cell = centres_[index].cell;
    const std::array own{cell % counts_[0], cell / counts_[0] % counts_[1], cell / counts_[0] / counts_[1]};
    const auto beside = [&](int axis, std::int64_t step) {
      return (own[axis] + counts_[axis] + step - 1) % counts_[axis];
    };
    for (std::int64_t z = 0; z < std::min<std::int64_t>(counts_[2], 3); ++z) {
      for (std::int64_t y = 0; y < std::min<std::int64_t>(counts_[1], 3); ++y) {
        for (std::int64_t x = 0; x < std::min<std::int64_t>(counts_[0], 3); ++x) {
          const auto other =
              static_cast<std::size_t>((beside(2, z) * counts_[1] + beside(1, y)) * counts_[0] + beside(0, x));
          for (std::size_t at = starts_[other]; at < std::min<std::size_t>(starts_[other + 1], index); ++at)
            visit(centres_[at]);
        }
      }
    }
  }

 private:
  std::array<std::int64_t, 3> counts_{};
  std::vector<std::uint32_t> starts_;
  std::vector<Centre> centres_;
};

/// The chance that a point at `distance` from a random one is still between the walls, by the midpoint rule over one
/// quadrant or octant of directions.
double share_inside(double distance, const Space& space) {
  if (std::ranges::count(space.walled, true) == 0) return 1;
  const int heights = space.dimensions == 2 ? 1 : 64;
  const int angles = space.dimensions == 2 ? 256 : 32;
  double sum = 0;
  for (int angle = 0; angle < angles; ++angle) {
    const auto [sine, cosine] = sine_and_cosine((angle + 0.5) / angles * std::numbers::pi / 2);
    for (int height = 0; height < heights; ++height) {
      const double z = space.dimensions == 2 ? 0 : (height + 0.5) / heights;
      const Vec3 step = Vec3{std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z} * distance;
      double share = 1;
      for (int axis = 0; axis < 3; ++axis)
        share *= space.walled[axis] ? std::max(1 - step[axis] / space.size[axis], 0.0) : 1;
      sum += share;
    }
  }
  return sum / (heights * angles);
}

class Rdf final : public Analysis {
 public:
  Rdf(const RdfOptions& options, const AnalysisSubject& subject)
      : options_(options),
        space_(space_of(subject.box)),
        counts_(subject.species),
        pairs_(subject.species * subject.species * options.bins) {}

  void sample(std::span<const Particle> particles, Workers& workers) override {
    if (samples_++ == 0) {
      for (const Particle& particle : particles) ++counts_[particle.species];
    }
    const SortedCentres centres(particles, space_, options_.r_max);
    const double bins_per_length = static_cast<double>(options_.bins) / options_.r_max;
    sum_in_parts(particles.size(), pairs_, workers, [&](std::size_t begin, std::size_t end, std::span<double> pairs) {
      for (std::size_t index = begin; index < end; ++index) {
        const SortedCentres::Centre& own = centres[index];
        centres.for_earlier_neighbours(index, [&](const SortedCentres::Centre& other) {
          const double squared = squared_norm(nearest_image(own.position - other.position, space_));
          if (squared >= options_.r_max * options_.r_max) return;
          const auto bin = std::min(static_cast<std::size_t>(std::sqrt(squared) * bins_per_length), options_.bins - 1);
          ++pairs[place_of(own.species, other.species, bin)];
        });
      }
    });
  }

  [[nodiscard]] AnalysisResult result() const override {
    const std::vector<double> distances = bin_middles(options_.bins, options_.r_max);
    const double everyone = std::reduce(counts_.begin(), counts_.end());
    std::vector<double> all(options_.bins);
    std::vector<double> by_species(pairs_.size());
    for (std::size_t bin = 0; bin < options_.bins; ++bin) {
      // How often one ordered pair of an ideal gas would have been counted here.
      const double ideal = samples_ * shell_volume(bin, 2 * distances[0], space_.dimensions) *
                           share_inside(mean_distance(bin), space_) / volume_of(space_.size, space_.dimensions);
      for (std::size_t a = 0; a < counts_.size(); ++a) {
        for (std::size_t b = 0; b < counts_.size(); ++b) {
          const double ordered = pairs_[place_of(a, b, bin)] + pairs_[place_of(b, a, bin)];
          by_species[place_of(a, b, bin)] = ordered / (ideal * counts_[a] * (counts_[b] - (a == b ? 1 : 0)));
          all[bin] += ordered;
        }
      }
      all[bin] /= ideal * everyone * (everyone - 1);
    }
    return {"rdf",
            "r",
            distances,
            counts_.size(),
            {{"value", 0, true, all}, {"by_species", 2, true, by_species}, {"samples", 0, false, {samples_}}}};
  }

  void transfer(Archive& archive) override { archive(counts_, pairs_, samples_); }

 private:
  /// Over the bin's shell, of which more lies outside the middle than inside.
  [[nodiscard]] double mean_distance(std::size_t bin) const {
    const double middle = static_cast<double>(bin) + 0.5;
    const double excess = space_.dimensions == 2 ? 1 / (12 * middle) : 2 * middle / (12 * middle * middle + 1);
    return (middle + excess) * options_.r_max / static_cast<double>(options_.bins);
  }

  [[nodiscard]] std::size_t place_of(std::size_t a, std::size_t b, std::size_t bin) const {
    return (a * counts_.size() + b) * options_.bins + bin;
  }

  RdfOptions options_;
  Space space_;
  std::vector<double> counts_;
  /// Each pair is counted in one of its two orders.
  std::vector<double> pairs_;
  double samples_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_analysis(const RdfOptions& options, const AnalysisSubject& subject) {
  return std::make_unique<Rdf>(options, subject);
}

}  // namespace carom
