// Balls among containers, cylinders and meshes.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "carom/particles/simulation.hpp"
#include "collide/convex_bodies.hpp"
#include "collide/obstacle_field.hpp"
#include "particles/start/recipe.hpp"
#include "particles/state/geometry.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/effort.hpp"
#include "support/meshes.hpp"

namespace carom::test {
namespace {

constexpr Box hall{3, {12, 12, 12}, {Boundary::walls, Boundary::walls, Boundary::walls}};
constexpr Vec3 hall_centre{6, 6, 6};

double norm_of(const Vec3& vector) { return std::sqrt(squared_norm(vector)); }

std::vector<Event> hits_until(const ParticleSystem& system, double time) {
  Simulation simulation(system, {.threads = 1});
  std::vector<Event> log;
  simulation.on_events([&](std::span<const Event> events) { log.insert(log.end(), events.begin(), events.end()); });
  simulation.advance_to(time);
  return log;
}

Vec3 vector_within(double limit, Dice& dice) {
  return {dice.between(-limit, limit), dice.between(-limit, limit), dice.between(-limit, limit)};
}

/// A container or a solid around the middle of the hall, with its own test of whether a ball is where it may be.
struct DrawnShape {
  Obstacle obstacle;
  /// The gap between the shape and a point, which is given from the hall's middle.
  std::function<double(const Vec3&)> gap;
};

DrawnShape draw_shape(int kind, bool inside, Dice& dice) {
  const double sign = inside ? -1 : 1;
  const double size = inside ? 3.2 : 2;
  const Vec3 first = unit_vector(vector_within(1, dice));
  const Vec3 second = unit_vector(cross(first, vector_within(1, dice)));
  const Vec3 third = cross(first, second);
  const auto outside_of = [](const Vec3& excess) {
    return norm_of(per_axis_max(excess, {})) + std::min(std::ranges::max(excess), 0.0);
  };
  if (kind == 0)
    return {FixedBall{hall_centre, size, inside}, [=](const Vec3& at) { return sign * (norm_of(at) - size); }};
  if (kind == 1) {
    return {Cylinder{hall_centre - first * size, hall_centre + first * size, size, inside}, [=](const Vec3& at) {
              return sign * outside_of({norm_of(cross(at, first)) - size, std::abs(dot(at, first)) - size, -never});
            }};
  }
  const auto turned = [&](const Vec3& at) {
    return hall_centre + (first * at[0] + second * at[1] + third * at[2]) * size;
  };
  return {
      mapped_cube(static_cast<int>(dice.one_of({1, 2, 9})), inside ? Mesh::Side::inside : Mesh::Side::outside, turned),
      [=](const Vec3& at) {
        return sign * outside_of({std::abs(dot(at, first)) - size, std::abs(dot(at, second)) - size,
                                  std::abs(dot(at, third)) - size});
      }};
}

}  // namespace

TEST_CASE("one ball in a smooth sphere keeps its angular momentum, on equal chords", "[shapes]") {
  const Boundary boundary = GENERATE(Boundary::walls, Boundary::periodic);
  // In the periodic box, the sphere lies across a corner.
  const Vec3 centre = boundary == Boundary::walls ? hall_centre : Vec3{};
  const Vec3 offset{1, 2, 0.5};
  const Vec3 velocity{0.3, -0.4, 1.2};
  const std::vector<Event> hits = hits_until({.box = {3, hall.size, {boundary, boundary, boundary}},
                                              .particles = {{centre + offset, velocity}},
                                              .obstacles = {FixedBall{centre, 5.5, true}}},
                                             3000);
  const Vec3 moment = cross(offset, velocity);
  const double chord = 2 * std::sqrt(25 - squared_norm(moment) / squared_norm(velocity));
  REQUIRE(hits.size() > 400);
  for (std::size_t hit = 1; hit < hits.size(); ++hit) {
    REQUIRE_THAT(norm_of(hits[hit].position[0] - hits[hit - 1].position[0]), WithinRel(chord, 1e-11));
    REQUIRE(norm_of(cross(hits[hit].position[0] - centre, hits[hit].velocity[0]) - moment) < 1e-10);
  }
}

TEST_CASE("a cube of triangles gives the path that the box does", "[shapes]") {
  // These hit anywhere, a face's middle, its diagonal again and again, just beside that, an edge, and a corner.
  const auto [position, velocity] = GENERATE(table<Vec3, Vec3>({{{3, 4, 5}, {0.31, -0.77, 0.52}},
                                                                {{6, 6, 6}, {0, 0, 1}},
                                                                {{3, 3, 5}, {0.3, 0.3, 1}},
                                                                {{3, 3 + 3e-9, 5}, {0.3, 0.3, 1}},
                                                                {{6, 6, 4}, {1, 1, 0.13}},
                                                                {{6, 6, 6}, {1, 1, 1}}}));
  ParticleSystem in_box{.box = hall, .particles = {{position, velocity}}};
  in_box.box.gravity = GENERATE(Vec3{}, Vec3{0, 0, -0.3});
  ParticleSystem in_mesh = in_box;
  in_mesh.box.size = {14, 14, 14};
  in_mesh.particles[0].position = position + Vec3{1, 1, 1};
  in_mesh.obstacles = {cube_mesh({7, 7, 7}, 6, Mesh::Side::inside, GENERATE(1, 12))};
  CAPTURE(position, velocity, in_box.box.gravity);
  const std::vector<Event> expected = hits_until(in_box, 200);
  const std::vector<Event> hits = hits_until(in_mesh, 200);
  REQUIRE(hits.size() == expected.size());
  for (std::size_t hit = 0; hit < hits.size(); ++hit) {
    REQUIRE_THAT(hits[hit].time, WithinAbs(expected[hit].time, 1e-10));
    REQUIRE(norm_of(hits[hit].position[0] - Vec3{1, 1, 1} - expected[hit].position[0]) < 1e-10);
  }
}

TEST_CASE("a ball hits an edge, a corner or a rim once, even if it is inelastic", "[shapes]") {
  const Obstacle cube = cube_mesh(hall_centre, 2, Mesh::Side::outside);
  const Obstacle can = Cylinder{{6, 6, 4}, {6, 6, 8}, 2};
  // Each row has the point that is touched, from the middle, and the normal there.
  const auto [obstacle, point, normal] = GENERATE_REF(table<Obstacle, Vec3, Vec3>({
      {cube, {2, 0.5, 2}, {0.6, 0, 0.8}},
      {cube, {2, 2, 2}, {1.0 / 3, 2.0 / 3, 2.0 / 3}},
      {cube, {1, 1, 2}, {0, 0, 1}},
      {can, {1.2, 1.6, 2}, {0.36, 0.48, 0.8}},
      {can, {1.2, -1.6, 1}, {0.6, -0.8, 0}},
      {can, {0, 0, -2}, {0, 0, -1}},
  }));
  const Vec3 gravity = GENERATE(Vec3{}, Vec3{0.1, 0, -0.2});
  const Vec3 arriving = normal * -1 + cross(normal, {0.1, 0.2, 0.3});
  ParticleSystem system{
      .box = hall,
      .particles = {{hall_centre + point + normal * 0.5 - arriving + gravity * 0.5, arriving - gravity}},
      .obstacles = {obstacle},
      .conditions = {.collisions = {.wall_restitution = 0.5}}};
  system.box.gravity = gravity;
  const std::vector<Event> hits = hits_until(system, 1.5);
  REQUIRE(hits.size() == 1);
  CHECK_THAT(hits[0].time, WithinAbs(1, 1e-13));
  CHECK(norm_of(hits[0].velocity[0] - (arriving + normal * 1.5)) < 1e-13);
}

TEST_CASE("a ball that slides in a dish swings like a pendulum, and one that rolls more slowly", "[shapes]") {
  const bool rolls = GENERATE(false, true);
  constexpr double arm = 5;
  constexpr double angle = 0.1;
  ParticleSystem system{.box = {2, {12, 12}, {Boundary::walls, Boundary::walls}, {0, -1}},
                        .particles = {{{6 + arm * std::sin(angle), 6 - arm * std::cos(angle)}}},
                        .obstacles = {FixedBall{{6, 6}, arm + 0.5, true}},
                        .conditions = {.collisions = {.wall_restitution = 0.5, .elastic_speed = 1e-3}}};
  if (rolls) system.conditions.collisions.wall_friction = 1;
  const std::vector<Event> hops = hits_until(system, 6);
  const auto bottom = std::ranges::find_if(hops, [](const Event& hop) { return hop.position[0][0] < 6; });
  REQUIRE(bottom != hops.end());
  // A disk that rolls has 3/2 of its mass to move. A hop lasts 0.002.
  const double quarter = std::numbers::pi / 2 * std::sqrt(arm * (rolls ? 1.5 : 1)) * (1 + angle * angle / 16);
  CHECK_THAT(bottom->time, WithinAbs(quarter, 0.005));
}

TEST_CASE("a ball that starts along a round wall follows it", "[shapes]") {
  const Obstacle container =
      GENERATE(Obstacle{FixedBall{hall_centre, 4.5, true}}, Obstacle{Cylinder{{6, 6, 1}, {6, 6, 11}, 4.5, true}});
  Simulation ball({.box = hall, .particles = {{{10, 6, 6}, {0, 1, 0}}}, .obstacles = {container}}, {.threads = 1});
  ball.advance_to(0.2);
  CHECK(norm_of(ball.particles()[0].position - Vec3{6 + 4 * std::cos(0.05), 6 + 4 * std::sin(0.05), 6}) < 1e-8);
}

TEST_CASE("the tree finds the hit that trying every triangle does", "[shapes]") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Dice dice(seed, 0);
    ParticleSystem system{.box = hall, .obstacles = {sphere_mesh({6, 6, 1}, 4, Mesh::Side::both, 5), Mesh{}}};
    if (seed % 2 == 1) system.box.boundary[2] = Boundary::periodic;
    for (int count = 0; count < 60; ++count) {
      const Vec3 corner = hall_centre + vector_within(5, dice);
      std::get<Mesh>(system.obstacles[1])
          .triangles.push_back(
              {corner, corner + vector_within(3, dice), corner + vector_within(dice.log_between(1e-9, 1), dice)});
    }
    EpochParameters epoch = epoch_in(geometry_of(system), seed % 3 == 0 ? Vec3{} : vector_within(0.5, dice));
    epoch.horizon = 4;
    epoch.growth = dice.one_of({0, 0.02, -0.02});
    epoch.reach = 1.08;
    const ObstacleField& field = *epoch.obstacles;
    for (int shot = 0; shot < 100; ++shot) {
      const Flight flight{hall_centre + vector_within(6, dice), vector_within(2, dice), 0.25,
                          dice.log_between(0.01, 1)};
      SurfaceHit expected;
      for (std::uint32_t index = 0; index < field.surfaces().size(); ++index) {
        for (int image = -2; image <= 2; ++image) {
          const Vec3 shift{0, 0, static_cast<double>(image)};
          if (image == 0 || epoch.period[2] > 0)
            expected = std::min(expected, {field.surfaces()[index].contact_time(flight, shift, epoch), index, shift});
        }
      }
      const SurfaceHit found = field.first_hit(flight, 0, flight.time, never, epoch);
      CAPTURE(seed, shot, expected.time, found.time);
      REQUIRE((expected.time > epoch.horizon ? found.time > epoch.horizon : found == expected));
    }
  }
}

TEST_CASE("no ball enters a solid or leaves a container", "[shapes][properties]") {
  for (int seed = 0; seed < std::max(with_effort(120), 6); ++seed) {
    Dice dice(seed, 0);
    const bool inside = seed % 2 == 0;
    const auto [obstacle, gap_at] = draw_shape(seed % 3, inside, dice);
    StartRecipe recipe{.given = {.box = hall, .seed = static_cast<std::uint64_t>(seed)},
                       .species = {{.count = inside ? 40U : 120U}, {.count = 10, .radius = 0.15, .mass = 0.3}}};
    Box& box = recipe.given.box;
    Vec3 shift{};
    for (int axis = 0; axis < 2; ++axis) {
      if (dice.chance(0.5)) continue;
      box.boundary[axis] = Boundary::periodic;
      shift[axis] = dice.between(-6, 6);
    }
    recipe.given.obstacles = {moved_by(obstacle, shift)};
    if (dice.chance(0.6)) box.gravity = {0, 0, -1};
    Collisions& collisions = recipe.given.conditions.collisions;
    collisions.restitution = collisions.wall_restitution = dice.one_of({1, 0.9, 0.5});
    if (dice.chance(0.5)) collisions.friction = collisions.wall_friction = 0.4;
    if (collisions.restitution < 0.9 && dice.chance(0.7)) collisions.sleep = Sleep{};
    CAPTURE(seed);

    const ParticleSystem system = make_start(recipe);
    Simulation simulation(system, {.threads = 1});
    Simulation reference(system, {.engine = Engine::reference, .threads = 1});
    if (dice.chance(0.3)) {
      for (Simulation* each : {&simulation, &reference}) each->grow({.rate = 0.03, .duration = 4});
    }
    for (int look = 1; look <= 50; ++look) {
      simulation.advance_to(0.1 * look);
      double least = never;
      for (const Particle& ball : simulation.particles()) {
        least =
            std::min(least, gap_at(nearest_image(ball.position - hall_centre - shift, geometry_of(box))) - ball.radius);
      }
      REQUIRE(least > -1e-9);
    }
    reference.advance_to(simulation.time());
    REQUIRE(reference.state_hash() == simulation.state_hash());
  }
}

}  // namespace carom::test
