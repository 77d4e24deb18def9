// The rule "heat store" is in support/heat_store_rule.cpp. same_bits_test.cpp runs it in random systems.
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "carom/core/error.hpp"
#include "particles/particle_engine.hpp"
#include "results/checkpoint.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"
#include "support/scratch_folder.hpp"
#include "support/systems.hpp"

namespace carom::test {
namespace {

constexpr std::size_t stored_energy = 0;
constexpr std::size_t hit_count = 1;

State with_heat_stores(const ParticleSystem& system) {
  return RandomCase{.system = system, .pair_rule = find_pair_rule("heat store")}.start();
}

/// It has enough disks for many tiles, with unequal masses, and walls so that some events are not collisions.
ParticleSystem walled_mixture() {
  return system_of(R"(box = { size = [200, 200], boundary = ["walls", "periodic"] }
      species = [{ count = 8000, temperature = 1 }, { count = 8000, temperature = 1, mass = 3 }])");
}

double side_total(const State& state, std::size_t which) {
  double total = 0;
  for (std::size_t id = 0; id < state.size(); ++id) total += state.side_of(id)[which];
  return total;
}

std::string saved_bytes(const ParticleEngine& engine) {
  std::string bytes;
  Archive archive = Archive::saving_to(bytes);
  engine.save(archive);
  return bytes;
}

}  // namespace

TEST_CASE("a rule's side state carries from one collision to the next", "[side-state]") {
  // Two unit masses meet at the relative speed 2, so the pool is 1: they part at the speed 2 sqrt(1/2), with a quarter
  // stored in each. They meet again round the periodic box with the same pool, which changes nothing more. Had the
  // stores been lost, the speed would fall again.
  const ParticleSystem pair{
      .box = {.size = {10, 10}},
      .particles = {{.position = {3, 5}, .velocity = {1, 0}}, {.position = {6, 5}, .velocity = {-1, 0}}}};
  ParticleEngine engine(with_heat_stores(pair), {});
  const double gap_time = 8 / std::numbers::sqrt2;
  for (int hits = 1; hits <= 3; ++hits) {
    engine.advance_to(1 + (hits - 0.5) * gap_time);
    CHECK_THAT(engine.particles()[0].velocity[0], WithinRel((hits % 2 == 0 ? 1 : -1) * std::sqrt(0.5), 1e-14));
    CHECK_THAT(engine.state().side_of(1)[stored_energy], WithinRel(0.25, 1e-14));
    CHECK(engine.state().side_of(0)[hit_count] == hits);
  }
}

TEST_CASE("a rule that can slow a pair has the collapse guard at a restitution of 1", "[side-state]") {
  ParticleSystem pair{
      .box = {.size = {10, 10}},
      .particles = {{.position = {3, 5}, .velocity = {1, 0}}, {.position = {6, 5}, .velocity = {-1, 0}}}};
  CHECK(ParticleEngine(with_heat_stores(pair), {}).elastic_speed() > 0);

  // Unguarded, they would part at the relative speed sqrt(2).
  pair.conditions.collisions.elastic_speed = 1.8;
  ParticleEngine engine(with_heat_stores(pair), {});
  engine.advance_to(2);
  CHECK_THAT(engine.particles()[0].velocity[0], WithinRel(-0.9, 1e-14));
}

TEST_CASE("side state stays with its particle while tiles sort and undo", "[side-state]") {
  EpochDriver driver(with_heat_stores(walled_mixture()), Engine::tiled, make_workers(2));
  const double energy = sum_particles(driver.state(), driver.workers()).kinetic_energy;
  std::vector<double> logged_hits(driver.state().size());
  driver.on_events([&](std::span<const Event> events) {
    for (const Event& event : events) {
      if (event.kind != Event::Kind::pair) continue;
      ++logged_hits[event.particle];
      ++logged_hits[event.partner];
    }
  });
  driver.advance_to(5);
  REQUIRE(driver.diagnostics().undone_events > 100);
  REQUIRE(driver.diagnostics().rebuilds > 2);

  const State& state = driver.state();
  std::vector<double> counted_hits(state.size());
  for (std::size_t id = 0; id < state.size(); ++id) counted_hits[id] = state.side_of(id)[hit_count];
  CHECK(counted_hits == logged_hits);
  const double stored = side_total(state, stored_energy);
  CHECK(stored > 0.1 * energy);
  // The rule conserves this sum, so only the rounding of some 10^5 collisions is left.
  CHECK_THAT(sum_particles(state, driver.workers()).kinetic_energy + stored, WithinRel(energy, 1e-12));
}

TEST_CASE("side state goes through a checkpoint, from either scheduler to the other", "[side-state]") {
  const Execution tiled{Engine::tiled, 2};
  const Execution reference{Engine::reference, 1};
  const State start = with_heat_stores(walled_mixture());
  ParticleEngine unbroken(State(start), tiled);
  unbroken.advance_to(2);
  CHECK_FALSE(unbroken.observables().energy_drift);

  const bool begins_tiled = GENERATE(true, false);
  ParticleEngine stopped(State(start), begins_tiled ? tiled : reference);
  stopped.advance_to(0.9);
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "run.checkpoint";
  save_checkpoint(path, [&](Archive& archive) { stopped.save(archive); });

  std::optional<ParticleEngine> resumed;
  load_checkpoint(path,
                  [&](Archive& archive) { resumed = ParticleEngine::load(archive, begins_tiled ? reference : tiled); });
  resumed->advance_to(2);
  CHECK(resumed->state_hash() == unbroken.state_hash());
  CHECK((saved_bytes(*resumed) == saved_bytes(unbroken)));
  CHECK(side_total(resumed->state(), hit_count) == 2 * static_cast<double>(unbroken.collisions()));
}

TEST_CASE("each epoch has its own rule", "[side-state]") {
  const auto run_with = [](Engine engine) {
    EpochDriver driver(make_state(walled_mixture()), engine, make_workers(2));
    driver.advance_to(0.5);
    const std::int64_t smooth_collisions = driver.state().tally.collisions;
    driver.change([](State& state) { set_pair_rule(state, *find_pair_rule("heat store")); });
    driver.advance_to(1);
    CHECK(side_total(driver.state(), hit_count) ==
          2 * static_cast<double>(driver.state().tally.collisions - smooth_collisions));
    driver.change([](State& state) { set_pair_rule(state, smooth_rule); });
    driver.advance_to(1.5);
    CHECK(driver.state().side.values.empty());
    return Outcome(driver.state());
  };
  CHECK(run_with(Engine::tiled) == run_with(Engine::reference));
}

TEST_CASE("a checkpoint of a rule that is not in the list asks for a later Carom", "[side-state]") {
  PairRule unlisted = smooth_rule;
  unlisted.name = "magnetic";
  const ParticleSystem ball{.box = {.size = {10, 10}}, .particles = {{.position = {3, 5}}}};
  const ParticleEngine engine(RandomCase{.system = ball, .pair_rule = &unlisted}.start(), {});
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "run.checkpoint";
  save_checkpoint(path, [&](Archive& archive) { engine.save(archive); });
  CHECK_THAT(message_of([&] { load_checkpoint(path, [](Archive& archive) { ParticleEngine::load(archive, {}); }); }),
             says("the pair rule \"magnetic\"") && says("use a later Carom"));
}

}  // namespace carom::test
