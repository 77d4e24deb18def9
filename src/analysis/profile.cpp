#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/analysis.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

class Profile final : public Analysis {
 public:
  Profile(const ProfileOptions& options, const AnalysisSubject& subject)
      : options_(options),
        space_(space_of(subject.box)),
        species_(subject.species),
        range_(options.centre ? options.r_max : space_.size[options.axis]),
        sums_(species_ * options.bins * sum_count) {}

  void sample(std::span<const Particle> particles, Workers& workers) override {
    sum_in_parts(particles.size(), sums_, workers, [&](std::size_t begin, std::size_t end, std::span<double> sums) {
      for (const Particle& particle : particles.subspan(begin, end - begin)) add(particle, sums);
    });
    ++samples_;
  }

  [[nodiscard]] AnalysisResult result() const override {
    AnalysisResult result{"profile", "position", bin_middles(options_.bins, range_), species_};
    for (const std::string name : {"density", "packing_fraction", "temperature", "velocity"}) {
      result.arrays.insert(result.arrays.end(), {{name, 0, true}, {name + "_by_species", 1, true}});
    }
    const auto append = [&](std::size_t by_species, std::size_t bin, std::span<const double> sums) {
      const std::array figures = figures_of(bin, sums);
      for (std::size_t k = 0; k < figures.size(); ++k) result.arrays[2 * k + by_species].values.push_back(figures[k]);
    };
    std::vector<double> all(options_.bins * sum_count);
    for (std::size_t at = 0; at < sums_.size(); ++at) all[at % all.size()] += sums_[at];
    for (std::size_t bin = 0; bin < options_.bins; ++bin) append(0, bin, std::span(all).subspan(bin * sum_count));
    for (std::size_t at = 0; at < species_ * options_.bins; ++at)
      append(1, at % options_.bins, std::span(sums_).subspan(at * sum_count));
    result.arrays.push_back({"samples", 0, false, {samples_}});
    return result;
  }

  void transfer(Archive& archive) override { archive(sums_, samples_); }

 private:
  /// What each bin holds. A radial profile has only the first component of momentum, the outward one.
  enum Sum : std::uint8_t { count, volume, mass, twice_energy, momentum };
  static constexpr std::size_t sum_count = momentum + 3;

  void add(const Particle& particle, std::span<double> sums) const {
    double place = particle.position[options_.axis];
    Vec3 flow = particle.velocity;
    if (options_.centre) {
      const Vec3 offset = nearest_image(particle.position - *options_.centre, space_);
      place = std::sqrt(squared_norm(offset));
      if (place >= range_) return;
      flow = {place > 0 ? dot(offset, particle.velocity) / place : 0, 0, 0};
    }
    // A vibrating wall lets centres out of the box.
    const auto bins = static_cast<double>(options_.bins);
    const auto bin = static_cast<std::size_t>(std::clamp(place / range_ * bins, 0.0, bins - 1));
    const std::span own = sums.subspan((static_cast<std::size_t>(particle.species) * options_.bins + bin) * sum_count);
    ++own[count];
    own[volume] += ball_volume(particle.radius, space_.dimensions);
    own[mass] += particle.mass;
    own[twice_energy] += particle.mass * squared_norm(particle.velocity);
    for (int axis = 0; axis < 3; ++axis) own[momentum + axis] += particle.mass * flow[axis];
  }

  [[nodiscard]] std::array<double, 4> figures_of(std::size_t bin, std::span<const double> sums) const {
    const auto bins = static_cast<double>(options_.bins);
    const double room = samples_ * (options_.centre ? shell_volume(bin, range_ / bins, space_.dimensions)
                                                    : volume_of(space_.size, space_.dimensions) / bins);
    const Vec3 flow = Vec3{sums[momentum], sums[momentum + 1], sums[momentum + 2]} * (1 / sums[mass]);
    const double heat = std::max(sums[twice_energy] - sums[mass] * squared_norm(flow), 0.0);
    return {sums[count] / room, sums[volume] / room, heat / (space_.dimensions * sums[count]),
            flow[options_.centre ? 0 : options_.axis]};
  }

  ProfileOptions options_;
  Space space_;
  std::size_t species_;
  double range_;
  /// By species, then bin.
  std::vector<double> sums_;
  double samples_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_analysis(const ProfileOptions& options, const AnalysisSubject& subject) {
  return std::make_unique<Profile>(options, subject);
}

}  // namespace carom
