#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "carom/particles/simulation.hpp"
#include "carom/scenario/scenario.hpp"
#include "core/vector_math.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"

namespace carom::test {
namespace {

ParticleSystem start(const std::string& toml) {
  ParticleSystem system = Scenario::parse("t_end = 0\n" + toml).particle_system();
  CHECK(deepest_overlap(system.particles, system.box) < 1e-9);
  return system;
}

double mean_squared_speed(const ParticleSystem& system, int species) {
  double sum = 0;
  for (const Particle& particle : system.particles)
    sum += particle.species == species ? squared_norm(particle.velocity) : 0;
  return sum / static_cast<double>(std::ranges::count(system.particles, species, &Particle::species));
}

}  // namespace

TEST_CASE("a lattice is fitted to any count and box", "[starts]") {
  const int dimensions = GENERATE(2, 3);
  const std::string boundary = GENERATE(as<std::string>(), "periodic", "walls");
  const int count = GENERATE(1, 2, 3, 7, 50, 73, 333, 1001);
  const double fraction = (dimensions == 2 ? 0.6 : 0.4) * (count < 50 ? 0.4 : 1) * (boundary == "walls" ? 0.9 : 1);
  CAPTURE(dimensions, boundary, count);
  const ParticleSystem system =
      start(fmt::format("box = {{ size = [{}], packing_fraction = {}, boundary = '{}' }}\nspecies = [{{ count = {} "
                        "}}]\nstart.placement = 'lattice'",
                        dimensions == 2 ? "1, 1.7" : "1.2, 1, 1.5", fraction, boundary, count));
  CHECK(std::ssize(system.particles) == count);
  CHECK_THAT(Simulation(system).packing_fraction(), WithinRel(fraction, 1e-14));
}

TEST_CASE("perfect lattices are triangular and face-centred cubic, up to close packing", "[starts]") {
  using std::numbers::pi;
  const auto [cells, count, closest] = GENERATE(
      table<std::string, int, double>({{"8, 5", 80, pi / std::sqrt(12.0)}, {"3, 4, 5", 240, pi / std::sqrt(18.0)}}));
  const ParticleSystem system =
      start(fmt::format("box.packing_fraction = {}\nstart.cells = [{}]", closest * 0.999, cells));
  CHECK(std::ssize(system.particles) == count);
  const double spacing = std::pow(0.999, -1.0 / system.box.dimensions);
  CHECK_THAT(deepest_overlap(system.particles, system.box), WithinAbs(1 - spacing, 1e-12));
}

TEST_CASE("a box that only just holds its balls is filled", "[starts]") {
  CHECK(start("box = { size = [2, 2], boundary = 'walls' }\nspecies = [{ count = 4 }]").particles.size() == 4);
  CHECK(start("box = { size = [2, 2, 2], boundary = 'walls' }\nspecies = [{ count = 1, radius = 0.99 }]")
            .particles.size() == 1);
  CHECK(start("box = { size = [30, 1], boundary = 'walls' }\nspecies = [{ count = 28 }]").particles.size() == 28);
}

TEST_CASE("random placement is uniform and depends on the seed alone", "[starts]") {
  const std::string toml =
      "box = { size = [400, 200], boundary = 'walls' }\nspecies = [{ count = 4000 }]\nstart.placement = 'random'";
  const ParticleSystem system = start(toml);
  std::array<double, 16> counts{};
  for (const Particle& particle : system.particles) {
    counts[static_cast<int>(particle.position[0] / 100) + 4 * static_cast<int>(particle.position[1] / 50)] += 1;
  }
  double chi_squared = 0;
  for (const double count : counts) chi_squared += (count - 250) * (count - 250) / 250;
  CHECK(chi_squared < 37.7);  // The 99.9 % point for 15 degrees of freedom.
  CHECK(start(toml).particles[7].position == system.particles[7].position);
  CHECK(start("seed = 2\n" + toml).particles[7].position != system.particles[7].position);
}

TEST_CASE("each species keeps to its region and its order, around given positions", "[starts]") {
  const std::string placement = GENERATE(as<std::string>(), "auto", "random", "lattice");
  const ParticleSystem system = start(fmt::format(R"(
      box = {{ size = [40, 40], boundary = ["periodic", "walls"] }}
      start.placement = "{}"
      species = [{{ count = 100, region = {{ from = [0, 0], to = [40, 6] }} }},
                 {{ positions = [[20, 25]], radius = 3 }},
                 {{ count = 300, radius = 0.25, region = {{ center = [20, 25], radius = 9 }} }}])",
                                                  placement));
  REQUIRE(system.particles.size() == 401);
  CHECK(std::ranges::is_sorted(system.particles, {}, &Particle::species));
  CHECK(system.particles[100].position == Vec3{20, 25, 0});
  for (const Particle& particle : system.particles) {
    if (particle.species == 0) CHECK(particle.position[1] <= 5.5);
    if (particle.species == 2) CHECK(squared_norm(particle.position - Vec3{20, 25, 0}) <= 8.75 * 8.75);
  }
}

TEST_CASE("a dense mixture shares one lattice, and is mixed on it", "[starts]") {
  const ParticleSystem system =
      start("box.packing_fraction = 0.62\nspecies = [{ count = 500 }, { count = 500, radius = 0.7 }]");
  const auto small_and_low = std::ranges::count_if(system.particles, [&](const Particle& particle) {
    return particle.species == 0 && particle.position[1] < system.box.size[1] / 2;
  });
  CHECK(std::abs(small_and_low - 250) < 40);  // Five standard deviations.
}

TEST_CASE("velocities are Maxwellian at exactly the temperature, with no conserved momentum", "[starts]") {
  const ParticleSystem system = start(R"(
      box = { size = [300, 300], boundary = ["periodic", "walls"] }
      species = [{ count = 3000 }, { count = 3000, mass = 9 }]
      start.temperature = 2.5)");
  const Observables now = Simulation(system).observables();
  CHECK_THAT(now.temperature.value(), WithinRel(2.5, 1e-13));
  CHECK_THAT(now.momentum[0], WithinAbs(0, 1e-10));
  CHECK_THAT(mean_squared_speed(system, 0) / mean_squared_speed(system, 1), WithinRel(9, 0.1));
  // In two dimensions, a share 1 / e of the particles has more energy than T.
  const auto fast = std::ranges::count_if(system.particles, [](const Particle& particle) {
    return particle.mass * squared_norm(particle.velocity) / 2 > 2.5;
  });
  CHECK_THAT(static_cast<double>(fast) / 6000, WithinAbs(1 / std::numbers::e, 0.025));
}

TEST_CASE("a lone particle between walls has the temperature too", "[starts]") {
  const std::string boundary = GENERATE(as<std::string>(), "'walls'", "['walls', 'periodic']");
  const Simulation simulation(
      start(fmt::format("box = {{ size = [2, 2], boundary = {} }}\nspecies = [{{ count = 1 }}]", boundary)));
  CHECK_THAT(simulation.observables().temperature.value(), WithinRel(1, 1e-12));
}

TEST_CASE("a species may have its own speed, temperature and drift", "[starts]") {
  const ParticleSystem system = start(R"(
      box.size = [30, 30, 30]
      start.speed = 3
      species = [{ count = 50 }, { count = 50, temperature = 0, velocity = [1, 2, 2] }, { count = 50, speed = 7, density = 6 }])");
  CHECK_THAT(squared_norm(system.particles[17].velocity), WithinRel(9, 1e-14));
  CHECK(system.particles[17].velocity != system.particles[18].velocity);
  CHECK(system.particles[60].velocity == Vec3{1, 2, 2});
  CHECK_THAT(mean_squared_speed(system, 2), WithinRel(49, 1e-14));
  CHECK_THAT(system.particles[120].mass, WithinRel(std::numbers::pi, 1e-15));
}

TEST_CASE("replicating tiles the positions and draws new velocities", "[starts]") {
  const ParticleSystem system = start("box.size = [8, 6]\nspecies = [{ count = 10 }]\nstart.replicate = [3, 2]");
  REQUIRE(system.particles.size() == 60);
  CHECK(system.box.size == Vec3{24, 12, 0});
  CHECK(system.particles[54].position == system.particles[4].position + Vec3{16, 6, 0});
  CHECK(system.particles[54].velocity != system.particles[4].velocity);
}

}  // namespace carom::test
