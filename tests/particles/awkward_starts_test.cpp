#include <cmath>

#include "carom/particles/simulation.hpp"
#include "particles/protocol/epoch_driver.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"

namespace carom::test {
namespace {

Box walled_box(double width, double height, double gravity = 0) {
  return {.size = {width, height}, .boundary = {Boundary::walls, Boundary::walls}, .gravity = {0, -gravity}};
}

/// Runs both schedulers, the tiled one however few the particles are, and returns the state that they agree on.
State run_both(const ParticleSystem& system, double time) {
  EpochDriver reference(make_state(system), Engine::reference, make_workers(1));
  EpochDriver tiled(make_state(system), Engine::tiled, make_workers(2), {.fewest_particles = 0});
  reference.advance_to(time);
  tiled.advance_to(time);
  CHECK(Outcome(tiled.state()) == Outcome(reference.state()));
  return tiled.state();
}

/// The error that both engines must end with.
std::string stall_message(const ParticleSystem& system) {
  const auto message_from = [&](Engine engine) {
    return message_of<RunError>([&] { Simulation(system, {.engine = engine}).advance_to(1); });
  };
  std::string message = message_from(Engine::reference);
  CHECK(message_from(Engine::tiled) == message);
  return message;
}

}  // namespace

TEST_CASE("a touching row that is struck at one end passes the speed to its last ball", "[awkward]") {
  const int count = GENERATE(2, 5, 2000);
  const double radius = GENERATE(0.5, 0.1);
  const double lead = GENERATE(0.0, 1.0);
  ParticleSystem system{.box = walled_box(count + 20, 4)};
  for (int k = 0; k < count; ++k)
    system.particles.push_back({.position = {5 + 2 * radius * k, 2}, .radius = radius, .mass = 0.3});
  system.particles.front().position[0] -= lead;
  system.particles.front().velocity = {1, 0};

  const State end = run_both(system, 3);
  CHECK_THAT(particle_now(end, count - 1).velocity[0], WithinRel(1, 1e-12));
  CHECK_THAT(particle_now(end, count - 1).position[0], WithinAbs(system.particles.back().position[0] + 3 - lead, 1e-9));
  double fastest_other = 0;
  for (int k = 0; k + 1 < count; ++k)
    fastest_other = std::max(fastest_other, std::abs(particle_now(end, k).velocity[0]));
  CHECK(fastest_other < 1e-12);
}

TEST_CASE("a ball that starts on a wall, or in a corner, bounces at once", "[awkward]") {
  const double sunk = GENERATE(0.0, 1e-13);
  const State end = run_both({walled_box(10, 10), {{.position = {0.5 - sunk, 9.5 + sunk}, .velocity = {-1, 2}}}}, 1);
  CHECK(end.tally.wall_collisions == 2);
  CHECK_THAT(particle_now(end, 0).position[0], WithinAbs(1.5, 1e-12));
  CHECK_THAT(particle_now(end, 0).position[1], WithinAbs(7.5, 1e-12));
}

TEST_CASE("a ball that starts on a wall and moves along it or away does not bounce", "[awkward]") {
  const double away = GENERATE(0.0, 1.0);
  CHECK(run_both({walled_box(10, 10), {{.position = {0.5, 2}, .velocity = {away, 1}}}}, 2).tally.wall_collisions == 0);
}

TEST_CASE("a start with everything at rest just ends", "[awkward]") {
  ParticleSystem system{.box = walled_box(50, 2)};
  for (int k = 0; k < 50; ++k) system.particles.push_back({.position = {k + 0.5, 0.5}});
  Simulation simulation(system);
  simulation.advance_to(1e300);
  CHECK(simulation.collisions() + simulation.observables().wall_collisions == 0);
  CHECK(simulation.particles().back().position == system.particles.back().position);
  CHECK(simulation.observables().temperature == 0.0);
  CHECK_FALSE(simulation.averages().compressibility.has_value());
}

TEST_CASE("balls at rest on a floor hop unseen, and the floor carries their weight", "[awkward]") {
  const double lifted = GENERATE(0.0, 1e-13, -1e-13);
  ParticleSystem system{.box = walled_box(10, 10, 2)};
  for (const double x : {0.5, 1.5, 7.0}) system.particles.push_back({.position = {x, 0.5 + lifted}});
  CHECK(run_both(system, 1).tally.collisions == 0);

  Simulation simulation(system);
  simulation.advance_to(50);
  for (const Particle& particle : simulation.particles()) CHECK_THAT(particle.position[1], WithinAbs(0.5, 2e-7));
  CHECK_THAT(simulation.averages().pressure_by_wall[2].value().mean * 10, WithinRel(6, 1e-4));
  CHECK(std::abs(simulation.observables().energy_drift.value()) < 1e-10);
}

TEST_CASE("a stack at rest on a floor stays standing", "[awkward]") {
  ParticleSystem system{.box = walled_box(4, 10, 1)};
  for (int k = 0; k < 5; ++k) system.particles.push_back({.position = {2, k + 0.5}});
  const State end = run_both(system, 2);
  for (int k = 0; k < 5; ++k) CHECK_THAT(particle_now(end, k).position[1], WithinAbs(k + 0.5, 1e-5));
}

TEST_CASE("a dropped ball returns to its height", "[awkward]") {
  // A fall of 2 at g = 1 takes 2, so the period is 4.
  const State end = run_both({walled_box(4, 4, 1), {{.position = {2, 2.5}}}}, 4000);
  CHECK(end.tally.wall_collisions == 1000);
  CHECK_THAT(particle_now(end, 0).position[1], WithinAbs(2.5, 1e-9));
}

TEST_CASE("an overlap of rounding size is accepted, and collides only if it approaches", "[awkward]") {
  const double speed = GENERATE(1.0, -1.0);
  Simulation simulation(
      {walled_box(10, 10), {{.position = {4, 5}, .velocity = {speed, 0}}, {.position = {5 - 3e-14, 5}}}});
  simulation.advance_to(1);
  CHECK(simulation.collisions() == (speed > 0 ? 1 : 0));
  CHECK_THAT(simulation.particles()[1].velocity[0], WithinAbs(std::max(speed, 0.0), 1e-15));
}

TEST_CASE("one particle flies through a periodic box of two diameters, and its images count the crossings",
          "[awkward]") {
  const State end = run_both({{.size = {2, 2}}, {{.position = {1, 1}, .velocity = {1, -0.25}}}}, 10000.5);
  const Particle particle = particle_now(end, 0);
  CHECK(particle.position == Vec3{1.5, 0.875, 0});
  CHECK(particle.image == std::array{5000, -1250, 0});
  CHECK(end.epoch_start > 0);
}

TEST_CASE("a closed ring of touching balls stalls the clock, whatever the scheduler", "[awkward]") {
  // Ids 1 to 70 form the ring; 0 flies by.
  ParticleSystem system{.box = {.size = {70, 10}}, .particles = {{.position = {1, 7}, .velocity = {1, 0}}}};
  for (int k = 0; k < 70; ++k)
    system.particles.push_back({.position = {k + 0.5, 2}, .velocity = {k == 0 ? 1.0 : 0.0, 0}});
  const std::string message = stall_message(system);
  CHECK_THAT(message, says("stalled") && says("are 1, 2, 3, ") && says("20 and 50 more"));
}

TEST_CASE("an inelastic row from wall to wall stalls the clock, whatever the scheduler", "[physics]") {
  const double gravity = GENERATE(0.0, 9.81);
  ParticleSystem system{.box = walled_box(3, 4, gravity), .conditions = {.collisions = {0.5}}};
  for (const double place : {0.5, 1.5, 2.5})
    system.particles.push_back({.position = {place, 2}, .velocity = {1, place}});
  const std::string message = stall_message(system);
  CHECK_THAT(message, says("stalled") && says("are 0, 1, 2.") && says("no room"));
}

TEST_CASE("a long inelastic row that is struck at one end does not stall", "[physics]") {
  constexpr int count = 800;
  ParticleSystem system{.box = walled_box(2 * count, 4), .conditions = {.collisions = {0.5}}};
  system.particles.push_back({.position = {1, 2}, .velocity = {1, 0}});
  for (int k = 0; k < count; ++k) system.particles.push_back({.position = {k + 2.5, 2}});
  Simulation simulation(system, {.engine = Engine::reference});
  simulation.advance_to(1);
  // This is the limit for elastic balls.
  CHECK(simulation.collisions() > 4'000'000 + 1000 * (count + 1));
  CHECK_THAT(simulation.observables().momentum[0], WithinAbs(1, 1e-9));
}

TEST_CASE("a ball that exactly fits between two others gets through without a stall", "[physics]") {
  ParticleSystem system{.box = walled_box(3, 9, 1), .conditions = {.collisions = {0.3, 0.3}}};
  for (const Vec3& position : {Vec3{0.5, 0.5}, Vec3{2.5, 0.5}, Vec3{1.5, 1.5}, Vec3{1.4, 2.6}})
    system.particles.push_back({.position = position});
  // A heavier ball takes more collisions to get through, so no count of them can tell a wedge from a stall.
  system.particles[2].mass = 10;
  Simulation simulation(system);
  simulation.advance_to(6);
  CHECK(simulation.collisions() + simulation.observables().wall_collisions > 64'000'000);
  CHECK_THAT(simulation.particles()[2].position[1], WithinAbs(0.5, 0.05));
}

}  // namespace carom::test
