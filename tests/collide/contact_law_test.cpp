#include <cmath>
#include <memory>

#include "collide/drag_clock.hpp"
#include "collide/material_table.hpp"
#include "collide/pair.hpp"
#include "collide/rebound.hpp"
#include "core/random.hpp"
#include "particles/state/geometry.hpp"
#include "support/catch.hpp"
#include "support/draw_flight.hpp"

namespace carom::test {
namespace {

struct RoughBall {
  Flight flight;
  double mass;
  double inertia;
  Vec3 spin;

  [[nodiscard]] double moment() const { return inertia * mass * flight.radius * flight.radius; }
  [[nodiscard]] double energy() const {
    return (mass * squared_norm(flight.velocity) + moment() * squared_norm(spin)) / 2;
  }
  [[nodiscard]] Vec3 angular_momentum_about(const Vec3& point) const {
    return cross(flight.position - point, flight.velocity) * mass + spin * moment();
  }
};

double length_of(const Vec3& vector) { return std::sqrt(squared_norm(vector)); }

}  // namespace

TEST_CASE("the fifth root and the clock of drag agree with the C library", "[collide]") {
  for (int decade = -60; decade <= 60; ++decade) {
    const double root = 1.37 * std::pow(10.0, decade / 5.0);
    CHECK_THAT(scalar::fifth_root(std::pow(root, 5)), WithinRel(root, 1e-15));
  }
  for (const double time : {1e-300, 1e-17, 1e-9, 1e-3, 0.1, 0.3}) {
    CHECK_THAT(clock_time(time, 3), WithinRel(-std::expm1(-3 * time) / 3, 2e-15));
    CHECK_THAT(real_time(time, 3), WithinRel(-std::log1p(-3 * time) / 3, 2e-15));
  }
}

TEST_CASE("a rough collision keeps both momenta, never adds energy, and is symmetric to the bit", "[collide]") {
  // A guard that is as fast as the balls makes it return the energy of friction in many of the collisions.
  EpochParameters epoch{geometry_of(Box{.dimensions = 3, .size = {1e6, 1e6, 1e6}})};
  epoch.pair_rule = &rough_grain_rule;
  epoch.elastic_speed = GENERATE(0.0, 0.5);
  epoch.inertia = {0.4, 0.9};
  RandomStream random(7, Purpose::position, 0);
  int guarded = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Conditions conditions{.collisions = {.restitution = random.uniform()}};
    conditions.collisions.friction = 2 * random.uniform();
    conditions.collisions.tangential_restitution = 2 * random.uniform() - 1;
    epoch.materials = std::make_shared<MaterialTable>(conditions);
    RoughBall a{draw_flight(random, 3), 0.1 + random.uniform(), 0.4, draw_flight(random, 3).velocity};
    RoughBall b{draw_flight(random, 3), 0.1 + random.uniform(), 0.9, draw_flight(random, 3).velocity};
    const double factor = 0.5 + random.uniform();
    Vec3 normal = (a.flight.position - b.flight.position) * (1 / length_of(a.flight.position - b.flight.position));
    if (dot(normal, a.flight.velocity - b.flight.velocity) > 0) normal = normal * -1;
    const Vec3 contact = a.flight.position - normal * (a.flight.radius * factor);
    b.flight.position = contact - normal * (b.flight.radius * factor);
    b.flight.time = a.flight.time;

    const RoughBall old_a = a;
    const RoughBall old_b = b;
    RoughBall mirrored_a = a;
    RoughBall mirrored_b = b;
    const auto ball = [](RoughBall& own, int species) {
      return CollidingBall{own.flight, own.mass, own.spin.data(), species};
    };
    guarded += collide(ball(a, 0), ball(b, 1), factor, a.flight.time, {}, epoch).guarded ? 1 : 0;
    collide(ball(mirrored_b, 1), ball(mirrored_a, 0), factor, a.flight.time, {}, epoch);
    REQUIRE((a.flight.velocity == mirrored_a.flight.velocity && b.flight.velocity == mirrored_b.flight.velocity));
    REQUIRE((a.spin == mirrored_a.spin && b.spin == mirrored_b.spin));

    // The impulse acts at the contact, so each ball keeps its own angular momentum about that point.
    const Vec3 gained = (a.flight.velocity - old_a.flight.velocity) * a.mass;
    REQUIRE(length_of(gained + (b.flight.velocity - old_b.flight.velocity) * b.mass) < 1e-13);
    REQUIRE(length_of(a.angular_momentum_about(contact) - old_a.angular_momentum_about(contact)) < 1e-12);
    REQUIRE(length_of(b.angular_momentum_about(contact) - old_b.angular_momentum_about(contact)) < 1e-12);
    REQUIRE(a.energy() + b.energy() <= (old_a.energy() + old_b.energy()) * (1 + 1e-14));
    const double pressed = dot(gained, normal);
    REQUIRE(length_of(gained - normal * pressed) <= *conditions.collisions.friction * pressed + 1e-13);
  }
  CHECK((guarded > 1000) == (epoch.elastic_speed > 0));
}

}  // namespace carom::test
