#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "carom/particles/simulation.hpp"
#include "particles/protocol/cradle.hpp"
#include "support/catch.hpp"

namespace carom::test {
namespace {

/// Disks at these places on the floor of a box, at rest.
ParticleSystem disks_on_floor(const std::vector<Vec3>& positions) {
  ParticleSystem system{.box = {.size = {100, 20}, .boundary = {Boundary::walls, Boundary::walls}, .gravity = {0, -1}}};
  for (const Vec3& position : positions) system.particles.push_back({.position = position});
  system.conditions.collisions = {.restitution = 0.5, .wall_restitution = 0.5};
  return system;
}

Prop prop_at(double degrees_from_below, double gap = 0) {
  const double angle = degrees_from_below * std::numbers::pi / 180;
  return {{std::sin(angle), std::cos(angle), 0}, gap, fixed_prop, false};
}

}  // namespace

TEST_CASE("a disk that is set spinning on a rough floor ends up rolling", "[grains]") {
  // Its angular momentum about the floor is kept, so v = -q R w / (1 + q).
  ParticleSystem system = disks_on_floor({{50, 0.5}});
  system.conditions.materials.walls[2].friction = 0.4;
  system.inertia = {0.8};
  Simulation simulation(system);
  simulation.set_angular_velocities(std::vector<Vec3>{{0, 0, 3}});
  CHECK_THAT(simulation.observables().rotational_energy, WithinRel(0.8 * 0.25 * 9 / 2, 1e-15));
  simulation.advance_to(10);
  const double speed = -0.8 * 0.5 * 3 / 1.8;
  CHECK_THAT(simulation.particles()[0].velocity[0], WithinRel(speed, 1e-12));
  CHECK_THAT(simulation.angular_velocities()[0][2], WithinRel(-speed / 0.5, 1e-12));
}

TEST_CASE("a setter wakes the sleepers, and a snapshot keeps them", "[grains]") {
  ParticleSystem system = disks_on_floor({{50, 0.5}, {50, 1.5}});
  system.conditions.collisions.sleep = Sleep{};
  Simulation simulation(system);
  simulation.advance_to(10);
  CHECK(Simulation(simulation.save()).asleep() == std::vector{true, true});
  const std::int64_t collisions = simulation.collisions();
  simulation.advance_to(1e4);
  CHECK(simulation.collisions() == collisions);

  const double height = simulation.particles()[1].position[1];
  simulation.set_gravity({0, 1, 0});
  CHECK(simulation.observables().sleeping == 0);
  simulation.advance_to(1e4 + 2);
  CHECK_THAT(simulation.particles()[1].position[1], WithinAbs(height + 2, 1e-9));
}

TEST_CASE("settings of grains that cannot be used are refused, and change nothing", "[grains]") {
  Simulation simulation(disks_on_floor({{50, 0.5}}));
  const Conditions usual = simulation.conditions();
  const auto refuses = [&](const auto& edit, const char* cause) {
    Conditions conditions = usual;
    edit(conditions);
    CHECK_THROWS_WITH(simulation.set_conditions(conditions), Catch::Matchers::Contains(cause));
    CHECK(simulation.conditions() == usual);
  };
  refuses([](Conditions& edited) { edited.drag = 1; }, "under gravity");
  refuses([](Conditions& edited) { edited.collisions.wall_friction = -1; }, "wall_friction -1");
  refuses([](Conditions& edited) { edited.collisions.viscoelastic = {0, 1}; }, "viscoelastic restitution 0");
  refuses([](Conditions& edited) { edited.materials.pairs = {{0, 1}, {1, 0}}; }, "given twice");
  refuses([](Conditions& edited) { edited.materials.obstacles = {{0, 1}}; }, "0 obstacles");
  refuses([](Conditions& edited) { edited.materials.walls[0].extra_speed = 1; }, "is for pairs");
  refuses([](Conditions& edited) { edited.materials.walls[4].friction = 1; }, "has no wall");
  CHECK_THROWS_WITH(simulation.set_angular_velocities(std::vector<Vec3>{{1, 0, 0}}),
                    Catch::Matchers::Contains("about z alone"));
}

TEST_CASE("a ball is held only if it cannot sink further than the given depth", "[grains]") {
  const auto is_held = [](const std::vector<Prop>& props, int dimensions = 2) {
    return find_cradle(props, {0, 1, 0}, 0.01, dimensions).has_value();
  };
  CHECK(is_held({prop_at(0, 0.009)}));
  CHECK_FALSE(is_held({prop_at(0.01)}));
  CHECK_FALSE(is_held({prop_at(20), prop_at(60)}));
  // A prop from slightly above can pin a ball against a lower one, but not against a steeper one.
  CHECK(is_held({prop_at(30), prop_at(-100)}));
  CHECK_FALSE(is_held({prop_at(85), prop_at(-100)}));
  // In a groove of the half-angle 5 degrees, a gap lets the ball sink 11.5 times as far.
  CHECK(is_held({prop_at(85, 0.0008), prop_at(-85, 0.0008)}));
  CHECK_FALSE(is_held({prop_at(85, 0.0009), prop_at(-85, 0.0009)}));

  const auto tilted = [](double x, double z) {
    return Prop{{x, std::sqrt(1 - x * x - z * z), z}, 0, fixed_prop, false};
  };
  CHECK_FALSE(is_held({tilted(0.5, 0.1), tilted(-0.5, 0.1)}, 3));
  CHECK_FALSE(is_held({tilted(0.5, 0.1), tilted(-0.5, 0.1), tilted(0, 0.6)}, 3));
  CHECK(is_held({tilted(0.5, 0.1), tilted(-0.5, 0.1), tilted(0, -0.6)}, 3));
}

}  // namespace carom::test
