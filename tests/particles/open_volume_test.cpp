// The volume that obstacles leave open, against the formulas of geometry.
#include "collide/open_volume.hpp"

#include <cmath>
#include <numbers>

#include "particles/start/make_room.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/meshes.hpp"
#include "support/systems.hpp"

namespace carom::test {
namespace {

double open_volume_of(std::vector<Obstacle> obstacles, int dimensions, Boundary boundary, double top = 10) {
  const Vec3 size{10, 10, dimensions == 2 ? 0.0 : 10.0};
  const ParticleSystem system{.box = {dimensions, size, {boundary, boundary, boundary}},
                              .obstacles = std::move(obstacles)};
  Bounds bounds{{}, size};
  bounds.high[dimensions - 1] = top;
  return open_share(geometry_of(system), bounds) * volume_of(bounds.size(), dimensions);
}

}  // namespace

TEST_CASE("separate shapes leave exactly the volume that geometry gives", "[shapes]") {
  using enum Mesh::Side;
  using enum Boundary;
  constexpr double pi = std::numbers::pi;
  const auto exactly = [](double volume) { return WithinRel(volume, 1e-13); };
  CHECK_THAT(open_volume_of({FixedBall{{0, 0}, 3}, FixedBall{{5, 5}, 2}, Segment{{1, 1}, {6, 6}}}, 2, periodic),
             exactly(100 - 13 * pi));
  CHECK_THAT(open_volume_of({FixedBall{{5, 5}, 5, true}, FixedBall{{4, 5}, 2}}, 2, walls), exactly(21 * pi));
  CHECK_THAT(open_volume_of({Plane{{0, 3}, {0, 1}}, FixedBall{{5, 6}, 1}}, 2, walls), exactly(70 - pi));
  CHECK_THAT(open_volume_of({Cylinder{{3, 3, 3}, {6, 7, 3}, 1}}, 3, walls), exactly(1000 - 5 * pi));
  CHECK_THAT(
      open_volume_of({Cylinder{{5, 5, -1}, {5, 5, 12}, 4, true}, Cylinder{{5, 5, 0}, {5, 5, 10}, 3}}, 3, periodic),
      exactly(70 * pi));
  CHECK_THAT(open_volume_of({cube_mesh({0, 1, 9}, 2, outside, 3)}, 3, periodic), exactly(1000 - 64));
  CHECK_THAT(open_volume_of({cube_mesh({5, 5, 5}, 2, both)}, 3, walls), exactly(1000));

  // A piston may go into a container, or draw out of a tube that has no lid.
  CHECK_THAT(open_volume_of({cube_mesh({5, 5, 5}, 4, inside, 2)}, 3, walls, 6.5), exactly(64 * 5.5));
  const Cylinder tube{{5, 5, 1}, {5, 5, 10}, 4, true};
  CHECK_THAT(open_volume_of({tube}, 3, walls, 7), exactly(16 * pi * 6));
  CHECK_THAT(open_volume_of({tube}, 3, walls, 13), exactly(16 * pi * 12));
}

TEST_CASE("shapes that cut each other leave that volume to a part in ten thousand", "[shapes]") {
  using enum Boundary;
  constexpr double pi = std::numbers::pi;
  const auto nearly = [](double volume) { return WithinRel(volume, 1e-4); };
  // Two unit circles through each other's centres share the area 2 pi / 3 - sqrt(3) / 2, and two such spheres the
  // volume 5 pi / 12.
  CHECK_THAT(open_volume_of({FixedBall{{0, 0}, 3}, FixedBall{{3, 0}, 3}}, 2, periodic),
             nearly(100 - 9 * (4 * pi / 3 + std::numbers::sqrt3 / 2)));
  CHECK_THAT(open_volume_of({FixedBall{{4, 5, 5}, 3, true}, FixedBall{{4, 8, 5}, 3, true}}, 3, walls),
             nearly(27 * 5 * pi / 12));
  CHECK_THAT(open_volume_of({FixedBall{{0, 0}, 8}}, 2, walls), nearly(100 - 16 * pi));
  CHECK_THAT(open_volume_of({Plane{{6, 0, 0}, {1, 1, 1}}}, 3, walls), nearly(1000 - 36));
  // Steinmetz's solid has the volume 16 r^3 / 3.
  CHECK_THAT(
      open_volume_of({Cylinder{{0, 5, 5}, {10, 5, 5}, 3, true}, Cylinder{{5, 0, 5}, {5, 10, 5}, 3, true}}, 3, periodic),
      nearly(144));
  CHECK_THAT(open_volume_of({cube_mesh({5, 5, 5}, 4, Mesh::Side::inside), FixedBall{{1, 1, 1}, 3}}, 3, walls),
             nearly(512 - 4.5 * pi));
}

TEST_CASE("the open points among random shapes are as many as the open volume says", "[shapes]") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Dice dice(seed, 0);
    const auto anywhere = [&] { return Vec3{dice.between(0, 10), dice.between(0, 10), dice.between(0, 10)}; };
    const Boundary boundary = seed % 2 == 0 ? Boundary::walls : Boundary::periodic;
    ParticleSystem system{.box = {3, {10, 10, 10}, {boundary, Boundary::periodic, boundary}}};
    system.obstacles = {FixedBall{anywhere(), 2}, Cylinder{anywhere(), anywhere(), 1.5},
                        sphere_mesh(anywhere(), 3, Mesh::Side::outside, 2), FixedBall{{5, 9, 5}, 5, true}};
    system.conditions.obstacles = {{.first = 3, .active = seed < 2}};
    const BoxGeometry geometry = geometry_of(system);
    constexpr int points = 40'000;
    double open = 0;
    for (int point = 0; point < points; ++point) open += is_open(anywhere(), geometry) ? 1 : 0;
    // That is four standard errors.
    CHECK_THAT(open / points, WithinAbs(open_share(geometry, {{}, system.box.size}), 2 / std::sqrt(points)));
  }
}

TEST_CASE("balls make room for an obstacle that appears among them", "[shapes]") {
  const auto [obstacle, most_moved] = GENERATE(table<Obstacle, double>({
      {FixedBall{{0, 5, 1}, 2.5}, 0.5},
      {Cylinder{{5, 5, 0}, {5, 5, 10}, 2}, 0.7},
      {cube_mesh({5, 5, 5}, 2, Mesh::Side::outside), 0.6},
      {Mesh{{{Vec3{0, 0, 5}, Vec3{10, 0, 5}, Vec3{0, 10, 5}}}}, 0.3},
      {FixedBall{{5, 5, 5}, 5, true}, 1},
  }));
  ParticleSystem system =
      system_of("box = { size = [10, 10, 10], boundary = ['periodic', 'walls', 'walls'] }\nspecies.count = 400");
  const std::vector<Particle> before = system.particles;
  system.obstacles = {obstacle};
  const std::optional<std::size_t> moved =
      make_room_for_obstacles(system.particles, {}, geometry_of(system), {{}, system.box.size});
  REQUIRE(moved > 0);
  CHECK(static_cast<double>(*moved) <= most_moved * 400);
  CHECK_NOTHROW(validate(system));
  CHECK(make_room_for_obstacles(system.particles, {}, geometry_of(system), {{}, system.box.size}) == 0);
  for (std::size_t id = 0; id < before.size() && most_moved < 1; ++id)
    CHECK(squared_norm(unwrapped_position(system.particles[id], system.box) - before[id].position) < 36);
}

TEST_CASE("balls that have no room beside a new obstacle stay where they are", "[shapes]") {
  ParticleSystem system = system_of("box.size = [10, 10]\nspecies.count = 60");
  const Vec3 before = system.particles.back().position;
  system.obstacles = {FixedBall{{5, 5}, 3.5, true}};
  CHECK_FALSE(make_room_for_obstacles(system.particles, {}, geometry_of(system), {{}, system.box.size}));
  CHECK(system.particles.back().position == before);
}

}  // namespace carom::test
