// Units: diameter, mass and temperature are 1. Z = P / (rho T).
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "carom/particles/simulation.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"
#include "support/systems.hpp"

namespace carom::test {
namespace {

using std::numbers::pi;

ParticleSystem fluid(int dimensions, int count, double packing_fraction, int seed = 1) {
  return system_of(
      fmt::format("seed = {}\nbox = {{ dimensions = {}, packing_fraction = {} }}\nspecies = [{{ count = {} }}]", seed,
                  dimensions, packing_fraction, count));
}

Simulation measured(ParticleSystem system, double settling, double duration) {
  Simulation simulation(std::move(system), {.threads = 1});
  simulation.advance_to(settling);
  simulation.restart_averages();
  simulation.advance_to(settling + duration);
  return simulation;
}

/// Within `share` and within four standard errors, which must themselves be small enough to mean something.
void check_estimate(const std::optional<Estimate>& estimate, double expected, double share) {
  const double mean = estimate.value().mean;
  const double error = estimate.value().error.value();
  CHECK_THAT(mean, WithinRel(expected, share));
  CHECK_THAT(mean, WithinAbs(expected, 4 * error));
  CHECK(error < share * expected);
}

}  // namespace

TEST_CASE("disks have the published pressure and Enskog's collision rate", "[physics]") {
  // Kolafa and Rottner, Mol. Phys. 104, 3435 (2006): Z(N) = Z - a / N.
  const auto [fraction, z, a, duration] =
      GENERATE(table<double, double, double, double>({{0.2, 1.570366, 0.468, 3000}, {0.5, 4.106364, 1.678, 1500}}));
  constexpr int count = 1024;
  const Simulation simulation = measured(fluid(2, count, fraction), 30, duration);
  const double expected = z - a / count;
  check_estimate(simulation.averages().compressibility, expected, 1e-3);
  check_estimate(simulation.averages().pressure, expected * 4 * fraction / pi, 1e-3);
  const double rate = 2 * static_cast<double>(simulation.collisions()) / (count * simulation.time());
  CHECK_THAT(rate, WithinRel(4 * (expected - 1) / std::sqrt(pi), 3e-3));
}

TEST_CASE("72 dense disks have the pressure that Monte Carlo finds", "[physics]") {
  // Li et al., J. Chem. Phys. 157, 234111 (2022): 6.901074(71).
  check_estimate(measured(fluid(2, 72, 0.65), 100, 30000).averages().pressure, 6.901074, 1e-3);
}

TEST_CASE("spheres have the published pressure, the same in every direction", "[physics]") {
  // Pieprzyk et al., PCCP 21, 6886 (2019).
  const auto [fraction, z, a, duration] =
      GENERATE(table<double, double, double, double>({{0.3, 3.983983, 1.188, 500}, {0.4, 6.945460, 1.694, 300}}));
  constexpr int count = 2048;
  const Averages averages = measured(fluid(3, count, fraction), 20, duration).averages();
  check_estimate(averages.compressibility, z - a / count, 1e-3);

  const double pressure = averages.pressure.value().mean;
  const auto tensor = averages.pressure_tensor.value();
  CHECK_THAT(tensor[0][0].mean + tensor[1][1].mean + tensor[2][2].mean, WithinRel(3 * pressure, 1e-12));
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const Estimate& entry = tensor[row][column];
      CHECK_THAT(entry.mean, WithinAbs(row == column ? pressure : 0, 4 * entry.error.value()));
    }
  }
}

TEST_CASE("error bars match the scatter over 30 seeds", "[physics]") {
  constexpr int seeds = 30;
  const int dimensions = GENERATE(2, 3);
  double sum = 0;
  double squares = 0;
  double squared_errors = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Estimate z = measured(fluid(dimensions, 256, 0.3, seed), 20, 100).averages().compressibility.value();
    sum += z.mean;
    squares += z.mean * z.mean;
    squared_errors += z.error.value() * z.error.value();
  }
  const double scatter = std::sqrt((squares - sum * sum / seeds) / (seeds - 1));
  // A deviation from 30 samples is itself uncertain by 1 / sqrt(58) = 13 %; this allows three times that.
  CHECK_THAT(scatter / std::sqrt(squared_errors / seeds), WithinAbs(1, 0.39));
}

TEST_CASE("four disks press on their box as direct integration says", "[physics]") {
  const Simulation simulation = measured(system_of(R"(box = { size = [1, 1], boundary = "walls" })"
                                                   "\nspecies = [{ count = 4, radius = 0.15 }]"),
                                         0, 2e5);
  const Averages averages = simulation.averages();
  // 10.797(2), with the set-up of Li et al.; the rates are known to four digits.
  CHECK_THAT(averages.wall_pressure.value().mean,
             WithinAbs(10.797, 4 * std::hypot(0.002, averages.wall_pressure.value().error.value())));
  CHECK_THAT(averages.wall_pressure.value().mean, WithinRel(10.797, 2e-3));
  CHECK(averages.pressure.value().mean == averages.wall_pressure.value().mean);
  const Observables end = simulation.observables();
  CHECK_THAT(end.kinetic_energy, WithinRel(4, 1e-10));
  CHECK_THAT(static_cast<double>(end.wall_collisions) / end.time, WithinRel(17.77, 3e-3));
  CHECK_THAT(static_cast<double>(end.collisions) / end.time, WithinRel(13.81, 3e-3));
}

TEST_CASE("two particles in a small periodic box have the exact free path and pressure", "[physics]") {
  const int dimensions = GENERATE(2, 3);
  const double side = GENERATE(2.0, 2.5);
  const double volume = std::pow(side, dimensions);
  // Two disks in a side of 2 get caught in cusps, for long spells, so their average is slow to settle.
  const double duration = dimensions == 2 && side == 2 ? 5e6 : 5e5;
  const double free_volume = volume - (dimensions == 2 ? pi : 4 * pi / 3);
  const Simulation simulation = measured(system_of(fmt::format("box.size = [{}]\nspecies = [{{ count = 2 }}]",
                                                               fmt::join(std::vector(dimensions, side), ", "))),
                                         0, duration);

  // The relative speed is constant, and K = d / 2 makes it sqrt(2 d).
  const double path = std::sqrt(2 * dimensions) * simulation.time() / static_cast<double>(simulation.collisions());
  CHECK_THAT(path, WithinRel(free_volume / (dimensions == 2 ? 2 : pi), 5e-3));
  // From the partition function V (V - excluded).
  check_estimate(simulation.averages().pressure, 1 / volume + 1 / free_volume, 2e-3);
}

TEST_CASE("a dilute column under gravity is barometric, and its floor carries its weight", "[physics]") {
  constexpr int count = 400;
  constexpr double radius = 0.02;
  constexpr double width = 40;
  Simulation simulation(system_of(fmt::format(R"(
      box = {{ size = [{0}, 60], boundary = ["periodic", "walls"], gravity = [0, -1] }}
      species = [{{ count = {1}, radius = {2}, region = {{ from = [0, 0], to = [{0}, 2] }} }}])",
                                              width, count, radius)));
  // E = N (d / 2 + 1) T, with heights from the floor's contact.
  const Observables start = simulation.observables();
  const double temperature = (start.kinetic_energy + start.potential_energy - count * radius) / (2 * count);
  simulation.advance_to(100);
  simulation.restart_averages();

  constexpr int samples = 3000;
  std::array<double, 4> shares{};
  for (int sample = 1; sample <= samples; ++sample) {
    simulation.advance_to(100 + 2 * sample);
    for (const Particle& particle : simulation.particles()) {
      const auto layer = static_cast<std::size_t>(std::max(particle.position[1] - radius, 0.0) / temperature);
      if (layer < shares.size()) shares[layer] += 1.0 / (samples * count);
    }
  }
  // At the floor the disks cover 1.3 % of the area, which thins the lowest layer by about as much.
  for (int layer = 0; layer < 4; ++layer)
    CHECK_THAT(shares[layer], WithinRel(std::exp(-layer) - std::exp(-layer - 1), 0.025));

  const Averages averages = simulation.averages();
  check_estimate(averages.pressure_by_wall[2], count / width, 1e-3);
  CHECK(averages.pressure_by_wall[3].value().mean == 0);
  CHECK_FALSE(averages.pressure.has_value());
}

TEST_CASE("Galperin's billiard counts the digits of pi", "[physics]") {
  const auto [mass, digits] =
      GENERATE(table<double, std::int64_t>({{1, 3}, {1e2, 31}, {1e4, 314}, {1e8, 31415}, {1e10, 314159}}));
  Simulation simulation({.box = {.size = {1000, 2}, .boundary = {Boundary::walls, Boundary::periodic}},
                         .particles = {{.position = {3, 1}}, {.position = {6, 1}, .velocity = {-1, 0}, .mass = mass}}});
  simulation.advance_to(100);
  CHECK(simulation.collisions() + simulation.observables().wall_collisions == digits);
}

TEST_CASE("energy and momentum hold, and nothing overlaps, through ten million collisions", "[physics]") {
  // Few particles are the hard case: each takes millions of roundings, and the clock runs far.
  const std::string toml =
      GENERATE(as<std::string>(), "box.packing_fraction = 0.6\nspecies = [{ count = 400 }]",
               "box.size = [3, 3]\nspecies = [{ count = 2, mass = 0.1 }, { count = 2, mass = 0.7, radius = 0.3 }]",
               "box = { size = [3, 3, 9], boundary = 'walls', gravity = [0, 0, -1] }\n"
               "species = [{ count = 4, mass = 3.3 }, { count = 6, radius = 0.4 }]");
  CAPTURE(toml);
  Simulation simulation(system_of(toml), {.threads = 1});
  double deepest = -1;
  while (simulation.collisions() < 10'000'000) {
    simulation.advance_to(simulation.time() + 1000 / static_cast<double>(simulation.size()));
    deepest = std::max(deepest, deepest_overlap(simulation.particles(), simulation.box()));
  }
  const Observables end = simulation.observables();
  CHECK(deepest < 1e-9);
  CHECK(std::abs(end.energy_drift.value()) < 1e-10);
  if (end.wall_collisions == 0) CHECK(std::hypot(end.momentum[0], end.momentum[1]) < 1e-10);
}

}  // namespace carom::test
