#include "analysis/fourier_densities.hpp"

#include <algorithm>
#include <numbers>

#include "analysis/analysis_kernels.hpp"
#include "numerics/sine.hpp"

namespace carom {
namespace {

struct WaveRun {
  std::size_t first;
  std::size_t length;
};

/// The longest come first, so that the runs that share a vector register have about the same length.
std::vector<WaveRun> runs_in(std::span<const WaveVectors::Wave> waves, int axis) {
  std::vector<WaveRun> runs;
  std::array<std::int32_t, 3> next{};
  for (std::size_t index = 0; index < waves.size(); ++index) {
    if (runs.empty() || waves[index].periods != next || runs.back().length == WaveColumns::longest)
      runs.push_back({index, 0});
    ++runs.back().length;
    next = waves[index].periods;
    ++next[axis];
  }
  std::ranges::stable_sort(runs, std::greater(), &WaveRun::length);
  return runs;
}

std::vector<std::vector<WaveSite>> sites_by_species(std::span<const Particle> particles, std::size_t species,
                                                    int axis_of_runs, const BoxGeometry& geometry, Workers& workers) {
  std::vector<std::vector<WaveSite>> sites(species);
  if (species == 1) sites.front().reserve(particles.size());
  Vec3 scale{};
  for (int axis = 0; axis < geometry.dimensions; ++axis) scale[axis] = 0x1p32 / geometry.size[axis];
  const double lean = geometry.tilt / geometry.size[1];
  for (const Particle& particle : particles) {
    Vec3 upright = particle.position;
    upright[0] -= lean * upright[1];
    WaveSite& site = sites[particle.species].emplace_back();
    for (int axis = 0; axis < 3; ++axis)
      site.fractions[axis] = static_cast<std::uint32_t>(floor_to_integer(upright[axis] * scale[axis]));
  }
  for (std::vector<WaveSite>& own : sites) {
    workers.for_each(own.size(), [&](std::size_t index) {
      const auto [sine, cosine] = sine_and_cosine(own[index].fractions[axis_of_runs] * (0x1p-31 * std::numbers::pi));
      own[index].cosine = static_cast<float>(cosine);
      own[index].sine = static_cast<float>(sine);
    });
  }
  return sites;
}

}  // namespace

std::vector<std::complex<double>> fourier_densities(std::span<const WaveVectors::Wave> waves, int axis_of_runs,
                                                    std::span<const Particle> particles, std::size_t species,
                                                    const BoxGeometry& geometry, Workers& workers) {
  const std::vector<std::vector<WaveSite>> sites =
      sites_by_species(particles, species, axis_of_runs, geometry, workers);
  const std::vector<WaveRun> runs = runs_in(waves, axis_of_runs);
  const std::size_t groups = (runs.size() + WaveColumns::width - 1) / WaveColumns::width;
  std::vector<std::complex<double>> densities(waves.size() * species);
  workers.run(groups * species, [&](std::size_t task, int /*worker*/) {
    const std::size_t first = task / species * WaveColumns::width;
    const std::span own = std::span(runs).subspan(first, std::min(WaveColumns::width, runs.size() - first));
    WaveColumns columns{.length = own.front().length};
    for (std::size_t lane = 0; lane < own.size(); ++lane) {
      for (int axis = 0; axis < 3; ++axis)
        columns.periods[axis][lane] = static_cast<std::uint32_t>(waves[own[lane].first].periods[axis]);
    }
    analysis_kernels().sum_waves(sites[task % species], columns);
    for (std::size_t lane = 0; lane < own.size(); ++lane) {
      for (std::size_t step = 0; step < own[lane].length; ++step) {
        densities[(own[lane].first + step) * species + task % species] = {columns.cosines[step][lane],
                                                                          columns.sines[step][lane]};
      }
    }
  });
  return densities;
}

}  // namespace carom
