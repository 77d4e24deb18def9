#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "collide/pair.hpp"
#include "core/random.hpp"
#include "particles/schedule/tiled/kernels.hpp"
#include "support/catch.hpp"

namespace carom::test {
namespace {

/// Two flights that are about to meet, and when each was sketched. The first is the later.
struct Encounter {
  std::array<Flight, 2> flights{};
  std::array<double, 2> sketched{};
};

constexpr double sketch_origin = 40;
constexpr double sketch_margin = 3;

/// From 10^-`decades` to 1.
double draw_smallness(RandomStream& random, double decades) { return std::pow(10.0, -decades * random.uniform()); }

/// Often a graze, a slow pair in a fast stream, or a hit that is all but due.
Encounter draw_encounter(RandomStream& random, const EpochParameters& epoch) {
  const auto draw_vector = [&] {
    Vec3 vector{};
    for (int axis = 0; axis < epoch.dimensions; ++axis) vector[axis] = random.uniform() - 0.5;
    return vector;
  };
  const double contact_time = sketch_origin + 1 + 30 * random.uniform();
  Vec3 normal = draw_vector();
  normal = normal * (1 / std::sqrt(squared_norm(normal)));
  Vec3 velocity = draw_vector();
  velocity = velocity - normal * (dot(velocity, normal) + (random.below(2) == 0 ? 0.5 : draw_smallness(random, 7)));
  if (random.below(3) == 0) velocity = velocity * draw_smallness(random, 9);

  Encounter encounter;
  auto& [own, other] = encounter.flights;
  other = {per_axis_product(draw_vector(), epoch.size) + epoch.size * 0.5, draw_vector(), contact_time, 0.6};
  own = {{}, other.velocity + velocity, contact_time, 0.1 + random.uniform()};
  own.position = other.position + normal * ((own.radius + other.radius) * epoch.scale(contact_time));
  encounter.sketched[0] = contact_time - (random.below(2) == 0 ? 0.5 : draw_smallness(random, 11) / 2);
  encounter.sketched[1] = encounter.sketched[0] - random.uniform() / 2;
  for (std::size_t k = 0; k < 2; ++k) move_to(encounter.flights[k], encounter.sketched[1], epoch);
  return encounter;
}

/// Sketches both flights, and scans the first against the second.
class SketchedPair {
 public:
  SketchedPair() { slots_[0].neighbours.offsets[0] = 1; }

  void scan(const Encounter& encounter, const Kernels& kernels, const SketchScale& scale,
            const EpochParameters& epoch) {
    for (std::size_t k = 0; k < 2; ++k) {
      departures_.flight[k] = &encounter.flights[k];
      departures_.from[k] = encounter.sketched[k];
    }
    kernels.departure.depart(departures_, 2, scale, epoch);
    for (std::size_t k = 0; k < 2; ++k) departures_.copy_sketch(k, sketches_[k]);
    kernels.scan(scans_, 1, {slots_.data(), sketches_.data(), false}, scale);
  }

  [[nodiscard]] bool admits(double time, const SketchScale& scale) const {
    return scans_.bounds[0].admits(scale.delay(sketches_[0], time));
  }

 private:
  std::array<Slot, 2> slots_{};
  std::array<Sketch, 2> sketches_{};
  Departures departures_;
  Scans scans_;
};

}  // namespace

TEST_CASE("sketches never rule out a hit, and do rule out much earlier ones", "[tiled]") {
  const int dimensions = GENERATE(2, 3);
  const double side = GENERATE(40.0, 3e4);
  const double gravity = GENERATE(0.0, -0.7);
  EpochParameters epoch = epoch_in(
      geometry_of(Box{dimensions, {side, side, side}, {Boundary::periodic, Boundary::walls, Boundary::periodic}}),
      {0, gravity, 0});
  epoch.growth = GENERATE(0.0, 0.003, -0.001);
  const SketchScale scale(epoch, sketch_origin, GENERATE(2.0, 1e3), sketch_margin);
  const auto pair = std::make_unique<SketchedPair>();

  for (const Kernels& kernels : available_kernels(epoch)) {
    RandomStream random(5, Purpose::position, 0);
    int ruled_out = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      const Encounter encounter = draw_encounter(random, epoch);
      const double time = RelativeMotion(encounter.flights[0], encounter.flights[1], 1, epoch).contact_time({});
      if (time < encounter.sketched[0] || time > encounter.sketched[0] + 1) continue;
      pair->scan(encounter, kernels, scale, epoch);
      if (!pair->admits(time, scale)) FAIL(kernels.contacts.target << " misses the hit of trial " << trial);
      ruled_out += pair->admits((encounter.sketched[0] + time) / 2, scale) ? 0 : 1;
    }
    CHECK(ruled_out > 400);
  }
}

TEST_CASE("sketches never rule out a fall onto a sleeper", "[tiled]") {
  const int dimensions = GENERATE(2, 3);
  const double side = GENERATE(40.0, 3e4);
  EpochParameters epoch = epoch_in(
      geometry_of(Box{dimensions, {side, side, side}, {Boundary::periodic, Boundary::walls, Boundary::periodic}}),
      {0, GENERATE(-0.7, -1e-3), 0});
  epoch.has_sleepers = true;
  const SketchScale scale(epoch, sketch_origin, 2, sketch_margin);
  const auto pair = std::make_unique<SketchedPair>();

  for (const Kernels& kernels : available_kernels(epoch)) {
    RandomStream random(6, Purpose::position, 0);
    int ruled_out = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      // Either ball may be the sleeper, and either may have been sketched later. The one that falls starts when it is
      // sketched, and often hops from the sleeper's surface.
      const std::size_t sleeper = random.below(2);
      Encounter encounter = draw_encounter(random, epoch);
      Flight& still = encounter.flights[sleeper];
      Flight& falling = encounter.flights[1 - sleeper];
      const Vec3 offset = falling.position - still.position;
      const double contact = falling.radius + still.radius;
      if (random.below(2) == 0)
        falling.position = still.position + offset * (contact / std::sqrt(squared_norm(offset)));
      falling.velocity = (falling.velocity - still.velocity) * (random.below(2) == 0 ? 1 : -0.1);
      still.velocity = {};
      if (random.below(2) == 0) std::swap(encounter.sketched[0], encounter.sketched[1]);
      falling.time = encounter.sketched[1 - sleeper];

      const double time = RelativeMotion(encounter.flights[0], encounter.flights[1], 1, epoch).contact_time({});
      const bool overlaps = squared_norm(falling.position - still.position) < contact * contact * (1 - 1e-9);
      if (overlaps || time < encounter.sketched[0] || time > encounter.sketched[0] + 2) continue;
      pair->scan(encounter, kernels, scale, epoch);
      if (!pair->admits(time, scale)) FAIL(kernels.contacts.target << " misses the hit of trial " << trial);
      ruled_out += pair->admits((encounter.sketched[0] + time) / 2, scale) ? 0 : 1;
    }
    CHECK(ruled_out > 20);
  }
}

}  // namespace carom::test
