#include "carom/particles/simulation.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "support/random_cases.hpp"

namespace carom::test {
namespace {

void check_same(const Simulation& a, const Simulation& b) {
  CHECK(a.state_hash() == b.state_hash());
  CHECK(a.collisions() == b.collisions());
  CHECK(a.observables().energy_drift == b.observables().energy_drift);
  const Estimate stress_a = a.averages().pressure_tensor.value()[0][1];
  const Estimate stress_b = b.averages().pressure_tensor.value()[0][1];
  CHECK(stress_a.mean == stress_b.mean);
  CHECK(stress_a.error == stress_b.error);
}

ParticleSystem two_balls() {
  return {
      .box = {.size = {10, 100}, .boundary = {Boundary::periodic, Boundary::walls}},
      .particles = {{.position = {2, 50}, .velocity = {3, 0}, .mass = 2}, {.position = {7, 60}, .velocity = {0, 1}}}};
}

}  // namespace

TEST_CASE("a restored simulation goes on with the same bits, averages included", "[simulation]") {
  const RandomCase drawn = random_case(GENERATE(range(0U, 8U)), 500, 20);
  CAPTURE(drawn.description);
  Simulation unbroken(drawn.system, {.threads = 1});
  unbroken.advance_to(drawn.t_end);

  Simulation first_part(drawn.system, {.threads = 2});
  int steps = 0;
  CHECK_FALSE(first_part.advance_to(drawn.t_end, [&] { return ++steps < 3; }));
  CHECK(first_part.time() < drawn.t_end);
  Simulation second_part(first_part.save(), {.engine = Engine::reference});
  second_part.advance_to(0.5 * (first_part.time() + drawn.t_end));
  Simulation third_part(second_part.save(), {.threads = 8});
  CHECK(third_part.advance_to(drawn.t_end));
  check_same(third_part, unbroken);
}

TEST_CASE("changes give the same bits in both schedulers", "[simulation]") {
  RandomCase drawn = random_case(GENERATE(range(10U, 16U)), 300, 5);
  const Box& box = drawn.system.box;
  const auto changed = [&](Engine engine) {
    Simulation simulation(drawn.system, {.engine = engine});
    simulation.advance_to(drawn.t_end);
    simulation.set_gravity({box.boundary[0] == Boundary::walls && box.gravity[0] == 0 ? 1.0 : 0.0, 0, 0});
    simulation.advance_to(2 * drawn.t_end);
    std::vector<Vec3> reversed;
    for (const Particle& particle : simulation.particles()) reversed.push_back(particle.velocity * -1.0);
    simulation.set_velocities(reversed);
    simulation.advance_to(3 * drawn.t_end);
    return simulation;
  };
  check_same(changed(Engine::tiled), changed(Engine::reference));
}

TEST_CASE("gravity that is switched on acts from then on", "[simulation]") {
  Simulation simulation(two_balls());
  simulation.advance_to(1);
  simulation.set_gravity({0, -2, 0});
  simulation.advance_to(4);
  const Particle first = simulation.particles().front();
  CHECK(first.position == Vec3{4, 41, 0});
  CHECK(first.velocity == Vec3{3, -6, 0});
  CHECK(first.image[0] == 1);
  CHECK(simulation.averages().duration == 3);
  CHECK(simulation.observables().energy_drift == 0);
}

TEST_CASE("temperature leaves out the conserved motion of the centre of mass", "[simulation]") {
  const Observables now = Simulation(two_balls()).observables();
  CHECK(now.kinetic_energy == 9.5);
  CHECK(now.momentum == Vec3{6, 1, 0});
  // Along x the centre of mass has the energy 6, and one of the four degrees of freedom.
  CHECK_THAT(now.temperature.value(), WithinRel(2 * 3.5 / 3, 1e-15));
  CHECK_FALSE(Simulation({{.size = {2, 2}}, {{.velocity = {1, 0}}}}).observables().temperature.has_value());
}

TEST_CASE("a bad call is refused and changes nothing", "[simulation]") {
  Simulation simulation(two_balls());
  simulation.advance_to(1);
  const std::uint64_t before = simulation.state_hash();
  std::vector<Particle> three(3);
  CHECK_THAT(message_of([&] { simulation.advance_to(0.5); }), says("from 1 on"));
  CHECK_THAT(message_of([&] { simulation.advance_to(NAN); }), says("finite"));
  CHECK_THAT(message_of([&] { simulation.set_gravity({NAN, 0, 0}); }), says("gravity"));
  CHECK_THAT(message_of([&] { simulation.set_velocities(std::vector<Vec3>(1)); }), says("each of the 2"));
  CHECK_THAT(message_of([&] { simulation.set_velocities(std::vector<Vec3>{{}, {NAN, 0, 0}}); }), says("particle 1"));
  CHECK_THAT(message_of([&] { simulation.read(0, three); }), says("there are 2"));
  CHECK_THAT(message_of([&] { Simulation{Simulation::Snapshot()}; }), says("empty"));
  CHECK(simulation.state_hash() == before);
}

TEST_CASE("a bad system is refused with the particle, the value and the cure", "[simulation]") {
  ParticleSystem system = two_balls();
  Particle& second = system.particles[1];
  std::string expected;
  SECTION("overlap across a periodic side") {
    system.particles[0].position = {0.25, 60};
    second.position = {9.75, 60};
    expected =
        "particle 1: the ball at (9.75, 60) overlaps the one at (0.25, 60) (particle 0). Their centres are 0.5 apart";
  }
  SECTION("a small ball inside a large one") {
    second = {.position = {2.2, 50.1}, .radius = 0.01};
    expected = "overlaps";
  }
  SECTION("in a wall") {
    second.position[1] = 99.75;
    expected = "particle 1: y is 99.75, so the ball is outside the box; with walls and the radius 0.5, use 0.5 to 99.5";
  }
  SECTION("no mass") {
    second.mass = 0;
    expected = "particle 1: mass is 0; use a positive number";
  }
  SECTION("NaN") {
    second.velocity[0] = NAN;
    expected = "particle 1: velocity is (nan, 1); use finite numbers";
  }
  SECTION("a third coordinate") {
    second.position[2] = 1;
    expected = "use 0 for z";
  }
  SECTION("no particles") {
    system.particles.clear();
    expected = "0 particles";
  }
  CHECK_THAT(message_of([&] { Simulation{system}; }), says(expected));
}

}  // namespace carom::test
