#include <algorithm>
#include <vector>

#include "collide/collision_batch.hpp"
#include "collide/contact_kernel.hpp"
#include "collide/pair.hpp"
#include "particles/state/geometry.hpp"
#include "support/catch.hpp"
#include "support/draw_flight.hpp"

namespace carom::test {
namespace {

EpochParameters generated_epoch() {
  const int dimensions = GENERATE(2, 3);
  const double gravity = GENERATE(0.0, -1.3);
  EpochParameters epoch =
      epoch_in(geometry_of(Box{dimensions, {5, 9, 4}, {Boundary::periodic, Boundary::walls, Boundary::periodic}}),
               {0, gravity, 0});
  epoch.growth = GENERATE(0.0, 0.7, -0.01);
  return epoch;
}

std::vector<Flight> draw_pairs(RandomStream& random, std::size_t count, const EpochParameters& epoch) {
  std::vector<Flight> flights(2 * count);
  std::ranges::generate(flights, [&] { return draw_flight(random, epoch.dimensions); });
  return flights;
}

bool are_the_same(const Flight& a, const Flight& b) {
  return a.position == b.position && a.velocity == b.velocity && a.time == b.time && a.radius == b.radius;
}

}  // namespace

TEST_CASE("every vector target finds the scalar rule's contact times", "[collide]") {
  const EpochParameters epoch = generated_epoch();
  RandomStream random(2, Purpose::position, 0);
  int hits = 0;
  for (std::size_t count = 1; count <= PairBatch::capacity; ++count) {
    const std::vector<Flight> flights = draw_pairs(random, count, epoch);
    PairBatch pairs;
    std::vector<double> expected(count);
    for (std::size_t k = 0; k < count; ++k) {
      const Flight& own = flights[2 * k];
      const Flight& other = flights[2 * k + 1];
      const double from = own.time + random.uniform();
      const double factor = k % 5 == 0 ? 2 * random.uniform() : 1;
      pairs.set(k, &own, &other, from, (own.radius + other.radius) * factor);
      const RelativeMotion motion(own, other, factor, epoch);
      expected[k] = motion.contact_time(motion.nearest_shift(from));
      hits += expected[k] < never ? 1 : 0;
    }
    for (const ContactKernel& kernel : contact_kernels(epoch.dimensions)) {
      CAPTURE(kernel.target, count);
      pairs.time.fill(0);
      kernel.time_pairs(pairs, count, epoch);
      REQUIRE(std::ranges::equal(std::span(pairs.time).first(count), expected));
    }
  }
  CHECK(hits > 300);
}

TEST_CASE("every vector target collides as the scalar rule does", "[collide]") {
  EpochParameters epoch = generated_epoch();
  epoch.restitution = GENERATE(1.0, 0.6, 0.0);
  (GENERATE(true, false) ? epoch.collapse_time : epoch.elastic_speed) = 0.3;
  RandomStream random(3, Purpose::position, 0);
  for (std::size_t count = 1; count <= CollisionBatch::capacity; count += 3) {
    const std::vector<Flight> before = draw_pairs(random, count, epoch);
    std::vector<Flight> expected = before;
    CollisionBatch pairs;
    std::vector<double> virial(count);
    std::vector<double> heat(count);
    std::int64_t guarded = 0;
    for (std::size_t k = 0; k < count; ++k) {
      Flight& a = expected[2 * k];
      Flight& b = expected[2 * k + 1];
      const double time = pairs.time[k] = 1 + random.uniform() / 4;
      pairs.mass_a[k] = 3;
      pairs.mass_b[k] = k % 2 == 0 ? 3 : 0.1 + random.uniform();
      pairs.contact_factor[k] = 0.5 + random.uniform();
      const Vec3 shift = RelativeMotion(a, b, 1, epoch).nearest_shift(time);
      const PairImpulse impulse =
          collide({a, pairs.mass_a[k]}, {b, pairs.mass_b[k]}, pairs.contact_factor[k], time, shift, epoch);
      virial[k] = impulse.separation[0] * impulse.momentum[0];
      heat[k] = impulse.heat;
      guarded += impulse.guarded ? 1 : 0;
    }
    for (const RuleKernels& kernels : smooth_rule.kernels(epoch.dimensions)) {
      CAPTURE(count);
      std::vector<Flight> flights = before;
      for (std::size_t k = 0; k < count; ++k) {
        pairs.a[k] = &flights[2 * k];
        pairs.b[k] = &flights[2 * k + 1];
      }
      pairs.terms.count = 0;
      CHECK(kernels.in_batch(pairs, count, epoch) == guarded);
      REQUIRE(std::ranges::equal(flights, expected, are_the_same));
      REQUIRE(pairs.terms.count == count);
      if (epoch.pairs_change_energy()) CHECK(std::ranges::equal(std::span(pairs.terms.heat).first(count), heat));
      CHECK(std::ranges::equal(std::span(pairs.terms.virial[0]).first(count), virial));
    }
  }
}

TEST_CASE("each vector target is offered once", "[collide]") {
  std::vector<std::string_view> targets;
  for (const ContactKernel& kernel : contact_kernels(3)) targets.push_back(kernel.target);
  REQUIRE_FALSE(targets.empty());
  std::ranges::sort(targets);
  CHECK(std::ranges::adjacent_find(targets) == targets.end());
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) CHECK(std::ranges::count(targets, "AVX2") == 1);
#endif
}

}  // namespace carom::test
