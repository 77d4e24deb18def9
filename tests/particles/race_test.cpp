// For ThreadSanitizer, which cannot see oneTBB's synchronisation: the same tile tasks, on plain threads.
#include <thread>
#include <vector>

#include "particles/protocol/epoch_driver.hpp"
#include "support/catch.hpp"
#include "support/random_cases.hpp"
#include "support/random_grains.hpp"

namespace carom::test {
namespace {

/// Deals tasks out in turn. Taking them from a shared counter could order them, and hide a race from the sanitizer.
class PlainThreads final : public Workers {
 public:
  [[nodiscard]] int count() const override { return threads; }

  void run(std::size_t tasks, const Task& task) override {
    std::vector<std::jthread> running;
    for (int worker = 0; worker < threads && std::cmp_less(worker, tasks); ++worker) {
      running.emplace_back([&, worker] {
        for (auto index = static_cast<std::size_t>(worker); index < tasks; index += threads) task(index, worker);
      });
    }
  }

 private:
  static constexpr int threads = 4;
};

}  // namespace

TEST_CASE("tile tasks on plain threads give the reference's bits", "[races]") {
  std::int64_t undone = 0;
  std::int64_t widenings = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    RandomCase drawn = seed % 4 == 1 ? random_grains(seed, 5000, 3) : random_case(seed, 5000, 3);
    if (seed % 6 == 2) drawn.pair_rule = find_pair_rule("heat store");
    CAPTURE(seed, drawn.description);
    EpochDriver reference(drawn.start(), Engine::reference, make_workers(1));
    reference.advance_to(drawn.t_end);

    Tuning tuning = random_tuning(seed, drawn.system.particles.size());
    tuning.particles_per_tile = seed % 4 < 2 ? 25 : 70;
    EpochDriver tiled(drawn.start(), Engine::tiled, std::make_unique<PlainThreads>(), tuning);
    tiled.advance_to(drawn.t_end);
    CHECK(Outcome(tiled.state()) == Outcome(reference.state()));
    undone += tiled.diagnostics().undone_events;
    widenings += tiled.diagnostics().widenings;
  }
  CHECK(undone > 100);
  CHECK(widenings > 100);
}

TEST_CASE("a dilute gas on plain threads gives the reference's bits", "[races]") {
  ParticleSystem gas{.box = {.size = {1200, 1200}}};
  for (int site = 0; site < 60 * 60; ++site) {
    const int row = site / 60;
    gas.particles.push_back(
        {.position = {20.0 * (site % 60), 20.0 * row}, .velocity = {std::sin(site), std::cos(3 * site)}});
  }
  const State start = make_state(gas);
  EpochDriver reference(start, Engine::reference, make_workers(1));
  EpochDriver dilute(start, Engine::tiled, std::make_unique<PlainThreads>());
  reference.advance_to(100);
  dilute.advance_to(100);
  CHECK(Outcome(dilute.state()) == Outcome(reference.state()));
  CHECK(dilute.diagnostics().dilute_spells > 0);
}

}  // namespace carom::test
