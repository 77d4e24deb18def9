#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "analysis/analysis_kernels.hpp"
#include "analysis/neighbour_grid.hpp"
#include "core/random.hpp"
#include "particles/state/geometry.hpp"
#include "support/catch.hpp"

namespace carom::test {
namespace {

/// Points in a box of any shape, with any walls. Some of the cases have them in a small drop, or in a sheet.
ParticleSystem scattered_points(std::uint64_t seed) {
  RandomStream random(seed, Purpose::sample_time, 0, 0);
  ParticleSystem system{.box = {.dimensions = 2 + static_cast<int>(seed % 2)}};
  Vec3 filled{};
  for (int axis = 0; axis < system.box.dimensions; ++axis) {
    system.box.size[axis] = 1 + 9 * random.uniform();
    system.box.boundary[axis] = random.uniform() < 0.6 ? Boundary::periodic : Boundary::walls;
    filled[axis] = system.box.size[axis] * (random.uniform() < 0.2 ? 1e-3 : 1);
  }
  system.particles.resize(1 + seed * 29 % 120);
  for (Particle& particle : system.particles)
    particle.position = per_axis_product(filled, {random.uniform(), random.uniform(), random.uniform()});
  return system;
}

/// The sorted distances from one particle to all images of all others, up to `radius`.
std::vector<double> distances_by_brute_force(const ParticleSystem& system, std::size_t id, double radius) {
  const BoxGeometry geometry = geometry_of(system.box);
  std::vector<double> distances;
  for (const Vec3& image : images_within(radius, geometry)) {
    for (std::size_t other = 0; other < system.particles.size(); ++other) {
      const Vec3 nearest = nearest_image(system.particles[other].position - system.particles[id].position, geometry);
      const double distance = std::sqrt(squared_norm(nearest + per_axis_product(image, geometry.period)));
      if (distance < radius && (other != id || image != Vec3{})) distances.push_back(distance);
    }
  }
  std::ranges::sort(distances);
  return distances;
}

void check_distances(const NeighbourGrid& grid, const Neighbours& found, const std::vector<double>& expected) {
  std::vector<double> distances;
  distances.reserve(found.size());
  for (std::size_t k = 0; k < found.size(); ++k) distances.push_back(std::sqrt(squared_norm(grid.offset(found, k))));
  std::ranges::sort(distances);
  REQUIRE(std::ranges::equal(distances, expected, [](double a, double b) { return std::abs(a - b) < 1e-12; }));
}

}  // namespace

TEST_CASE("the neighbour grid finds what a search of all images finds", "[analysis]") {
  OneThread thread;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const ParticleSystem system = scattered_points(seed);
    const double radius = 0.3 + static_cast<double>(seed % 5);
    const NeighbourGrid grid(system.particles, geometry_of(system.box), seed % 3 == 0 ? 0 : radius, thread);
    Neighbours found;
    for (std::size_t place = 0; place < grid.size(); place += 7) {
      std::vector<double> expected = distances_by_brute_force(system, grid.id(place), radius);
      grid.find(place, radius, found);
      check_distances(grid, found, expected);
      if (expected.size() < 6) continue;
      expected.resize(6);
      grid.find_nearest(place, 6, found);
      check_distances(grid, found, expected);
    }
  }
}

TEST_CASE("the neighbour grid finds the images of a tilted box", "[analysis]") {
  OneThread thread;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    ParticleSystem system = scattered_points(2 * seed);
    Box& box = system.box;
    box.boundary.fill(Boundary::periodic);
    box.tilt = box.size[0] * (static_cast<double>(seed) / 19 - 0.5);
    constexpr double radius = 2.5;
    const NeighbourGrid grid(system.particles, geometry_of(box), radius, thread);
    Neighbours found;
    for (std::size_t place = 0; place < grid.size(); place += 17) {
      std::vector<double> expected;
      for (Particle other : system.particles) {
        for (int image = 0; image < 13 * 9; ++image) {
          other.image = {image % 13 - 6, image / 13 - 4, 0};
          const double distance =
              std::sqrt(squared_norm(unwrapped_position(other, box) - system.particles[grid.id(place)].position));
          if (distance > 0 && distance < radius) expected.push_back(distance);
        }
      }
      std::ranges::sort(expected);
      grid.find(place, radius, found);
      check_distances(grid, found, expected);
    }
  }
}

TEST_CASE("the analyses' kernels have the same bits on every vector target", "[analysis]") {
  RandomStream random(1, Purpose::sample_time, 0, 0);
  std::vector<WaveSite> sites(300);
  const auto angle_of = [](const WaveSite& site) { return 2 * std::numbers::pi * site.fractions[2] * 0x1p-32; };
  for (WaveSite& site : sites) {
    for (std::uint32_t& part : site.fractions) part = static_cast<std::uint32_t>(random.uniform() * 0x1p32);
    site.cosine = static_cast<float>(std::cos(angle_of(site)));
    site.sine = static_cast<float>(std::sin(angle_of(site)));
  }
  WaveColumns asked{.length = 7};
  for (std::size_t lane = 0; lane < WaveColumns::width; ++lane) asked.periods[lane % 3][lane] = 1000 * lane - 7001;
  BondColumns bonds;
  bonds.offsets.resize(3);
  for (std::size_t at = 0; at < 9 * BondColumns::width; ++at)
    bonds.offsets[at % 3][at / 3 % 3][at / 9] = random.uniform() - 0.5;
  const Harmonics harmonics{2, {{1.5, -0.5}, {std::numbers::sqrt3}, {std::numbers::sqrt3 / 2}}};
  const std::vector<double> line(bonds.offsets[0][0].begin(), bonds.offsets[0][0].end());

  std::vector<std::vector<double>> results;
  for (const AnalysisKernels& kernels : all_analysis_kernels()) {
    WaveColumns waves = asked;
    kernels.sum_waves(sites, waves);
    double cosines = 0;
    for (const WaveSite& site : sites) cosines += std::cos((-2001 + 6) * angle_of(site));
    CHECK(std::abs(waves.cosines[6][5] - cosines) < 300 * 1e-6);
    std::vector<double>& result = results.emplace_back(waves.sines[3].begin(), waves.sines[3].end());

    std::vector<BondColumns::Column> sums(harmonics.components());
    kernels.sum_harmonics(bonds, harmonics, sums);
    for (const BondColumns::Column& column : sums) result.insert(result.end(), column.begin(), column.end());

    const std::array<std::array<std::uint32_t, 2>, 2> stretches{{{1, 20}, {23, 41}}};
    std::vector<double> squares(64);
    std::vector<std::int32_t> places(64);
    const std::size_t count = kernels.find_within(
        {{line.data(), line.data(), line.data()}, stretches, {0.1, 0, 0}, 0.3, 5}, squares.data(), places.data());
    REQUIRE(count > 12);
    std::vector<std::int32_t> bins(64);
    kernels.bin_distances(std::span(squares).first(count), 100, 50, bins.data());
    for (std::size_t k = 0; k < count; ++k) result.insert(result.end(), {squares[k], 1.0 * places[k], 1.0 * bins[k]});
    result.push_back(kernels.nth_smallest(squares.data(), count, 12));
    CHECK(result == results.front());
  }
}

}  // namespace carom::test
