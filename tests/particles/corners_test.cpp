#include <string>

#include "particles/protocol/epoch_driver.hpp"
#include "particles/schedule/dilute/path_search.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"
#include "support/systems.hpp"

// Systems for which the engine takes another path by itself, with no odd settings.
namespace carom::test {
namespace {

Outcome reference_outcome(const RandomCase& drawn) {
  EpochDriver driver(drawn.start(), Engine::reference, make_workers(1));
  driver.advance_to(drawn.t_end);
  return Outcome(driver.state());
}

Diagnostics check_against(const Outcome& expected, const RandomCase& drawn, int threads, std::size_t kernel = 0) {
  CAPTURE(threads, kernel);
  EpochDriver driver(drawn.start(), Engine::tiled, make_workers(threads), {.kernel = kernel});
  driver.advance_to(drawn.t_end);
  REQUIRE(Outcome(driver.state()) == expected);
  return driver.diagnostics();
}

}  // namespace

TEST_CASE("a dilute gas has the reference's bits", "[same-bits][dilute]") {
  const auto [toml, t_end] = GENERATE(table<std::string, double>({
      {"box = { dimensions = 3, packing_fraction = 2e-3 }\nspecies.count = 400", 150},
      {"box = { packing_fraction = 2e-3, boundary = \"walls\", gravity = [0, -0.004] }\nspecies.count = 300", 700},
      // Light particles are often too fast for a stretch.
      {"box.packing_fraction = 3e-3\nspecies = [{ count = 300 }, { count = 3, mass = 1e-4, temperature = 0 }]", 400},
      {"box.size = [4.1, 400, 200]\nspecies.count = 300", 500},
      // Argon at 300 K and about 1 bar, in SI units.
      {"box.size = [2.4e-8, 2.4e-8, 2.4e-8]\n"
       "species = { count = 330, radius = 1.8e-10, mass = 6.6e-26, temperature = 4.14e-21 }",
       1e-9},
  }));
  CAPTURE(toml);
  RandomCase drawn{.system = system_of(toml), .t_end = t_end};
  if (GENERATE(false, true)) {
    const Vec3 wind = drawn.system.particles[0].velocity * 3;
    for (Particle& particle : drawn.system.particles) particle.velocity = particle.velocity + wind;
  }
  const Outcome expected = reference_outcome(drawn);
  CHECK(expected.collisions > 100);
  for (std::size_t kernel = 0; kernel < path_searches(3).size(); ++kernel)
    CHECK(check_against(expected, drawn, 1 + static_cast<int>(kernel % 2), kernel).dilute_spells > 0);
}

TEST_CASE("a drop changes its scheduler as it evaporates", "[same-bits][dilute]") {
  const RandomCase drop{.system = system_of(R"(box.size = [700, 700]
      species = { count = 1000, region = { center = [350, 350], radius = 22 } })"),
                        .t_end = 3000};
  const Diagnostics done = check_against(reference_outcome(drop), drop, 1);
  CHECK(done.windows > 0);
  CHECK(done.dilute_spells >= 2);
}

TEST_CASE("small balls meet the right image of one that nearly fills the box", "[same-bits]") {
  const RandomCase giant{.system = system_of(R"(box.size = [11, 11, 11]
      species = [{ count = 1, radius = 3.7 }, { count = 160, radius = 0.3 }])"),
                         .t_end = 12,
                         .growth = {0.035, 12}};
  const Outcome expected = reference_outcome(giant);
  CHECK(expected.collisions > 1000);
  for (std::size_t kernel = 0; kernel < path_searches(3).size(); ++kernel) check_against(expected, giant, 1, kernel);
}

TEST_CASE("neighbours that lie far apart in memory still meet", "[same-bits]") {
  // The slab's rows of cells are stored in several bands, and its slots differ by more than 16 bits hold.
  const RandomCase slab{.system = system_of("box.size = [400, 60, 8]\nspecies.count = 70000"), .t_end = 0.25};
  const Outcome expected = reference_outcome(slab);
  CHECK(expected.collisions > 30000);
  for (const int threads : {1, 2}) check_against(expected, slab, threads);
}

TEST_CASE("a few thousand particles are cut into slabs for the threads", "[same-bits]") {
  const RandomCase fluid{.system = system_of("box = { dimensions = 3, packing_fraction = 0.3 }\nspecies.count = 8000"),
                         .t_end = 0.5};
  const Outcome expected = reference_outcome(fluid);
  const std::int64_t undone_alone = check_against(expected, fluid, 1).undone_events;
  // Cuts show in the undoing that they cause.
  for (const int threads : {2, 3}) CHECK(check_against(expected, fluid, threads).undone_events > 2 * undone_alone);
}

}  // namespace carom::test
