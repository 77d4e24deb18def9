// One or two balls with walls and obstacles, where the whole motion is known in closed form.
#include <cmath>
#include <numbers>

#include "carom/core/error.hpp"
#include "carom/particles/simulation.hpp"
#include "core/vector_math.hpp"
#include "support/catch.hpp"

namespace carom::test {
namespace {

constexpr int floor_wall = 2;

ParticleSystem ball_in_room(const Vec3& position, const Vec3& velocity, double gravity) {
  return {.box = {2, {20, 20}, {Boundary::walls, Boundary::walls}, {0, -gravity}}, .particles = {{position, velocity}}};
}

std::vector<Event> events_until(Simulation& simulation, double time) {
  std::vector<Event> log;
  simulation.on_events([&](std::span<const Event> events) { log.insert(log.end(), events.begin(), events.end()); });
  simulation.advance_to(time);
  simulation.on_events({});
  return log;
}

}  // namespace

TEST_CASE("a ball meets a segment's end, and both its sides", "[one-ball]") {
  const auto [position, velocity, time, leaving] = GENERATE(table<Vec3, Vec3, double, Vec3>({
      {{-2, 1.3}, {1, 0}, 1.6, {-0.28, 0.96}},
      {{2, -0.3}, {-1, 0}, 1.6, {0.28, -0.96}},
      {{-2, -1}, {1, 1}, 1.5, {-1, 1}},
      {{2, 0.5}, {-1, 0}, 1.5, {1, 0}},
      {{0, 3}, {0, -1}, 1.5, {0, 1}},
  }));
  ParticleSystem system = ball_in_room(position + Vec3{10, 10}, velocity, 0);
  system.obstacles = {FixedBall{{1, 1}, 0.1}, Segment{{10, 10}, {10, 11}}};
  Simulation ball(system);
  const std::vector<Event> events = events_until(ball, 4);
  REQUIRE(events.size() == 1);
  CHECK(events[0].time == Approx(time).epsilon(1e-14));
  CHECK(events[0].partner == 1);
  CHECK(squared_norm(events[0].velocity[0] - leaving) < 1e-28);
}

TEST_CASE("a thrown ball finds a fixed one from far away, and misses it by a hair", "[one-ball]") {
  // It arrives level, at the top of its arc, after 1000 units of time. The gravity is also tried near zero.
  const double gravity = GENERATE(1e-2, 1e-14);
  const double clearance = GENERATE(-1e-6, 1e-6);
  const double rise = gravity * 1e6 / 2;
  Simulation ball({.box = {2, {2e4, 2e4}, {Boundary::walls, Boundary::walls}, {0, -gravity}},
                   .particles = {{{1, 6000 - rise}, {10, gravity * 1000}}},
                   .obstacles = {FixedBall{{10'001, 6000 - 2 - clearance}, 1.5}}});
  const std::vector<Event> events = events_until(ball, 1001);
  REQUIRE(events.size() == (clearance < 0 ? 1 : 0));
  // The gap is clearance + (v^2 / R - g) t^2 / 2.
  if (clearance < 0) CHECK(1000 - events[0].time == Approx(std::sqrt(2e-6 / (50 - gravity))).epsilon(1e-3));
}

TEST_CASE("an inelastic ball comes to rest on time, and then hops", "[one-ball]") {
  ParticleSystem system = ball_in_room({10, 6.5}, {}, 1);
  system.obstacles = {
      GENERATE(Obstacle{Plane{{0, 5}, {0, 2}}}, Obstacle{Segment{{5, 5}, {15, 5}}}, Obstacle{FixedBall{{10, 3}, 2}})};
  system.conditions.collisions.wall_restitution = 0.5;
  (GENERATE(true, false) ? system.conditions.collisions.collapse_time : system.conditions.collisions.elastic_speed) =
      1e-3;
  Simulation ball(system);
  const std::vector<Event> events = events_until(ball, 10);
  const auto resting = std::ranges::find_if(events, [](const Event& event) { return event.velocity[0][1] <= 1e-3; });
  REQUIRE(resting != events.end());
  CHECK(resting->time == Approx(3 * std::numbers::sqrt2).epsilon(0).margin(4e-3));
  CHECK(static_cast<double>(events.end() - resting) <= 1.001 * (10 - resting->time) / 1e-3);
  CHECK(events.back().velocity[0][1] >= 0.5e-3);
  CHECK(ball.particles()[0].position[1] == Approx(5.5).epsilon(0).margin(1e-6));

  system.conditions.collisions.collapse_time = 0;
  CHECK_THROWS_WITH(Simulation(system).advance_to(10), says("inelastic collapse"));
}

TEST_CASE("an elastic ball at rest on an obstacle keeps its energy", "[one-ball]") {
  ParticleSystem system = ball_in_room({10, 5.5}, {}, 1);
  system.obstacles = {GENERATE(Obstacle{Segment{{5, 5}, {15, 5}}}, Obstacle{FixedBall{{10, 3}, 2}})};
  Simulation ball(system);
  ball.advance_to(10);
  CHECK(ball.observables().wall_collisions == Approx(1e4).epsilon(0).margin(2));
  CHECK(std::abs(ball.observables().energy_drift.value()) < 1e-11);
}

TEST_CASE("a ball on a vibrating floor keeps the period-one orbit", "[one-ball]") {
  // It leaves at g T / 2, and the floor must meet it at (1 - e) / (1 + e) of that.
  constexpr double restitution = 0.5;
  constexpr double period = 2;
  constexpr double omega = 2 * std::numbers::pi / period;
  constexpr double amplitude = 0.12;
  constexpr double leaving = period / 2;
  const double phase = std::acos(leaving * (1 - restitution) / (1 + restitution) / (amplitude * omega));
  const double first_hit = phase / omega;
  const double height = 0.5 + amplitude * std::sin(phase) + leaving * first_hit - first_hit * first_hit / 2;
  ParticleSystem system = ball_in_room({10, height}, {0, first_hit - leaving}, 1);
  system.conditions.collisions.wall_restitution = restitution;
  system.conditions.walls[floor_wall] = {.amplitude = amplitude, .frequency = 1 / period};

  Simulation ball(system);
  const std::vector<Event> events = events_until(ball, 5000 * period);
  REQUIRE(events.size() == 5000);
  for (std::size_t hit = 0; hit < events.size(); ++hit) {
    REQUIRE(events[hit].time == Approx(first_hit + static_cast<double>(hit) * period).epsilon(0).margin(1e-10));
    REQUIRE(events[hit].velocity[0][1] == Approx(leaving).epsilon(1e-10));
  }
}

TEST_CASE("a plastic ball rides a floor that is shaken gently, also while the shaking changes", "[one-ball]") {
  ParticleSystem system = ball_in_room({10, 0.5}, {}, 1);
  system.conditions.collisions = {.wall_restitution = 0, .elastic_speed = 1e-3};
  system.conditions.walls[floor_wall] = {.amplitude = 0.3, .frequency = 0.125};
  Simulation ball(system);
  const auto height_at = [&](double time) {
    ball.advance_to(time);
    return ball.particles()[0].position[1] - 0.5;
  };
  CHECK(height_at(2) == Approx(0.3).epsilon(0).margin(1e-5));
  system.conditions.walls[floor_wall] = {.amplitude = -0.1, .frequency = 0.25};
  ball.set_conditions(system.conditions);
  CHECK(height_at(3) == Approx(0.3 / std::numbers::sqrt2).epsilon(0).margin(1e-5));
  CHECK(height_at(5) == Approx(-0.1).epsilon(0).margin(1e-5));
  CHECK(height_at(7) == Approx(0.1).epsilon(0).margin(1e-5));
}

TEST_CASE("an inelastic pair keeps its momentum, and the guard spares a first collision", "[one-ball]") {
  ParticleSystem system = ball_in_room({5, 10}, {2, 1}, 0);
  system.particles.push_back({.position = {6, 10}, .mass = 3});
  system.conditions.collisions = {.restitution = 0.6, .collapse_time = 1};
  Simulation pair(system);
  pair.advance_to(0.5);
  CHECK(pair.particles()[0].velocity[0] == Approx(-0.4));
  CHECK(pair.particles()[0].velocity[1] == Approx(1));
  CHECK(pair.particles()[1].velocity[0] == Approx(0.8));
  CHECK(pair.observables().guarded_collisions == 0);
}

TEST_CASE("a ball inside an obstacle, and conditions out of range, are refused", "[one-ball]") {
  ParticleSystem system = ball_in_room({10, 10}, {}, 0);
  Simulation ball(system);
  CHECK_THROWS_WITH(ball.set_conditions({.collisions = {.restitution = 1.5}}), says("from 0 to 1"));
  CHECK_THROWS_WITH(ball.set_conditions({.walls = {Wall{.amplitude = 30, .frequency = 1}}}), says("at most 19"));
  CHECK_THROWS_WITH(ball.grow({.rate = 1}), says("has no end"));
  system.obstacles = {Segment{{0, 10.4}, {20, 10.4}}};
  CHECK_THROWS_WITH(Simulation(system), says("overlaps obstacle 0"));
  system.obstacles = {Plane{{0, 5}, {0, -1}}};
  CHECK_THROWS_WITH(Simulation(system), says("turn the plane's normal round"));
}

}  // namespace carom::test
