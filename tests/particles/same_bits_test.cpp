#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string>

#include "particles/measure/sums.hpp"
#include "particles/protocol/epoch_driver.hpp"
#include "particles/schedule/small/all_pairs_kernel.hpp"
#include "particles/schedule/tiled/kernels.hpp"
#include "particles/state/state_archive.hpp"
#include "support/all_pairs.hpp"
#include "support/catch.hpp"
#include "support/effort.hpp"
#include "support/random_cases.hpp"
#include "support/random_flows.hpp"
#include "support/random_grains.hpp"
#include "support/random_sticky.hpp"
#include "support/systems.hpp"

namespace carom::test {
namespace {

/// What a result file would hold of one instant.
struct Frame {
  std::uint64_t particles_hash;
  double kinetic_energy;
  double potential_energy;
  std::int64_t events;
  bool operator==(const Frame&) const = default;
};

/// All that a run has shown.
struct Film {
  std::vector<Event> events;
  std::vector<Frame> frames;
  Outcome outcome;
};

/// Reads every particle at so many even times, as a run that writes frames does.
Film film(EpochDriver& driver, double t_end, std::size_t frame_count, bool logs_events) {
  std::vector<Event> log;
  if (logs_events)
    driver.on_events([&](std::span<const Event> events) { log.insert(log.end(), events.begin(), events.end()); });
  std::vector<Frame> frames;
  for (std::size_t frame = 1; frame <= frame_count; ++frame) {
    driver.advance_to(t_end * (static_cast<double>(frame) / static_cast<double>(frame_count)));
    const State& state = driver.state();
    const Sums sums = sum_particles(state, driver.workers());
    frames.push_back(
        {hash_particles(state, driver.workers()), sums.kinetic_energy, sums.potential_energy, state.tally.events()});
  }
  driver.on_events({});
  return {std::move(log), std::move(frames), Outcome(driver.state())};
}

/// A third of the cases take many frames.
std::size_t frame_count_for(std::uint64_t seed) { return seed % 3 == 0 ? 1000 : 1; }

Film reference_film(const RandomCase& drawn, std::size_t frame_count) {
  EpochDriver driver(drawn.start(), Engine::reference, make_workers(1));
  Film taken = film(driver, drawn.t_end, frame_count, true);
  if (drawn.sticks) {
    CHECK(furthest_out_of_band(driver.state()) < 1e-9);
    return taken;
  }
  if (drawn.flows) {
    CHECK(deepest_overlap_in_flow(driver.state(), drawn.system) < 1e-9);
    return taken;
  }
  std::vector<Particle> particles;
  particles.reserve(drawn.system.particles.size());
  for (std::size_t id = 0; id < drawn.system.particles.size(); ++id)
    particles.push_back(particle_now(driver.state(), id));
  CHECK(deepest_overlap(particles, drawn.system) < 1e-9);
  return taken;
}

/// Tests all pairs if the system is small enough, and tests paths where those suit it, at all times or by turns with
/// the tiled scheduler. The vector target changes from case to case.
void check_strict(const RandomCase& drawn, std::uint64_t seed, const Film& expected, Diagnostics& total) {
  const State start = drawn.start();
  const std::size_t kernel = seed / 2 % available_kernels(start.epoch).size();
  const double turning_point = start.scales.free_path_in_spacings() * 0.9 + 1e-300;
  for (const Tuning& tuning : {Tuning{.kernel = kernel, .fewest_particles = BallTable::capacity + 1},
                               Tuning{.kernel = kernel, .fewest_particles = 0, .dilute_path = 1e-300},
                               Tuning{.kernel = kernel, .fewest_particles = 0, .dilute_path = turning_point}}) {
    CAPTURE(kernel, *tuning.fewest_particles, tuning.dilute_path);
    EpochDriver driver(start, Engine::tiled, make_workers(1 + static_cast<int>(seed % 2)), tuning);
    const Film taken = film(driver, drawn.t_end, expected.frames.size(), true);
    REQUIRE(taken.outcome == expected.outcome);
    REQUIRE(taken.frames == expected.frames);
    REQUIRE(taken.events == expected.events);
    total.dilute_spells += driver.diagnostics().dilute_spells;
  }
}

/// Runs the tiled scheduler on every vector target, and with 1, 2 and 8 threads, each time with other odd settings.
/// One of those runs takes the same frames as the reference has, and the others only the last.
void check_tiled(const RandomCase& drawn, std::uint64_t seed, const Film& expected, Diagnostics& total) {
  const State start = drawn.start();
  const std::vector<Kernels> kernels = available_kernels(start.epoch);
  const std::size_t variants = std::max<std::size_t>(kernels.size(), 3);
  for (std::size_t variant = 0; variant < variants; ++variant) {
    Tuning tuning = random_tuning(100 * seed + variant, start.size());
    tuning.kernel = variant % kernels.size();
    const int threads = std::array{1, 2, 8}[(seed + variant) % 3];
    const std::size_t frame_count = variant == seed / 3 % variants ? expected.frames.size() : 1;
    CAPTURE(variant, kernels[tuning.kernel].contacts.target, threads, frame_count);
    EpochDriver driver(start, Engine::tiled, make_workers(threads), tuning);
    const Film taken = film(driver, drawn.t_end, frame_count, variant == 0);
    REQUIRE(taken.outcome == expected.outcome);
    REQUIRE(std::ranges::equal(taken.frames, std::span(expected.frames).last(frame_count)));
    REQUIRE((variant > 0 || taken.events == expected.events));

    const Diagnostics& done = driver.diagnostics();
    total.windows += done.windows;
    total.undone_events += done.undone_events;
    total.serial_events += done.serial_events;
    total.abandoned_windows += done.abandoned_windows;
    total.strict_stretches += done.strict_stretches;
    total.widenings += done.widenings;
  }
}

/// Whether the rare paths have demonstrably run.
using Coverage = std::function<bool(const Diagnostics&)>;

/// A run with little effort goes on until they have.
bool goes_on(std::uint64_t done, std::uint64_t cases, bool is_covered) {
  return done < cases || (!is_covered && done < 200);
}

/// Holds the reference scheduler to the all-pairs loop, and every other to the reference. Returns the reference's film.
Film check_all_schedulers(const RandomCase& drawn, std::uint64_t seed, Diagnostics& total) {
  CAPTURE(seed, drawn.description);
  State state = drawn.start();
  advance_all_pairs(state, drawn.t_end);
  Film expected = reference_film(drawn, frame_count_for(seed));
  REQUIRE(expected.outcome == Outcome(state));
  CHECK(std::ranges::is_sorted(expected.events, {}, &Event::time));
  check_tiled(drawn, seed, expected, total);
  check_strict(drawn, seed, expected, total);
  return expected;
}

void check_small_cases(std::uint64_t first_seed, std::uint64_t cases, int most_particles, double events_each,
                       const Coverage& coverage, const PairRule* rule = &smooth_rule,
                       decltype(&random_case) draw = random_case) {
  Diagnostics total;
  for (std::uint64_t seed = first_seed; goes_on(seed - first_seed, cases, coverage(total)); ++seed) {
    RandomCase drawn = draw(seed, 1 + static_cast<int>(seed * 37 % most_particles), events_each);
    drawn.pair_rule = rule;
    check_all_schedulers(drawn, seed, total);
  }
  CHECK(coverage(total));
}

/// Saves a state on the way, and lets another scheduler finish what has been loaded.
void check_resumed(const RandomCase& drawn) {
  CAPTURE(drawn.description);
  EpochDriver whole(drawn.start(), Engine::tiled, make_workers(1));
  whole.advance_to(drawn.t_end * 0.6);
  State saved = whole.state();
  whole.advance_to(drawn.t_end);

  std::string bytes;
  Archive saving = Archive::saving_to(bytes);
  transfer(saving, saved);
  State loaded;
  Archive loading = Archive::loading_from(bytes);
  transfer(loading, loaded);
  EpochDriver resumed(std::move(loaded), Engine::reference, make_workers(1));
  resumed.advance_to(drawn.t_end);
  CHECK(Outcome(resumed.state()) == Outcome(whole.state()));
}

}  // namespace

TEST_CASE("an all-pairs loop and every scheduler give the same bits", "[same-bits]") {
  check_small_cases(0, with_effort(200), 150, 12, [](const Diagnostics& total) {
    return total.undone_events > 100 && total.serial_events > 100 && total.widenings > 100 && total.dilute_spells > 20;
  });
}

TEST_CASE("they agree in tiny boxes, and across epochs", "[same-bits]") {
  check_small_cases(1'000'000, with_effort(60), 6, 2000, [](const Diagnostics& total) { return total.windows > 1000; });
}

TEST_CASE("on every vector target, a ball with no event ahead waits until it is hit", "[same-bits]") {
  // The third ball is never hit, and the second only after the first has come back from a wall.
  RandomCase row{.system = {.box = {.size = {10, 10}, .boundary = {Boundary::walls, Boundary::walls}}}, .t_end = 7};
  row.system.particles = {{.position = {2, 2}, .velocity = {-1, 0}}, {.position = {5, 2}}, {.position = {5, 8}}};
  const Film expected = reference_film(row, 1);
  CHECK(expected.outcome.collisions == 1);
  for (std::size_t kernel = 0; kernel < available_kernels(row.start().epoch).size(); ++kernel) {
    CAPTURE(kernel);
    EpochDriver driver(row.start(), Engine::tiled, make_workers(1), {.kernel = kernel});
    CHECK(film(driver, row.t_end, 1, true).events == expected.events);
  }
}

TEST_CASE("they agree under a rule with side state", "[same-bits][side-state]") {
  const auto coverage = [](const Diagnostics& total) {
    return total.undone_events > 100 && total.serial_events > 100 && total.abandoned_windows > 0;
  };
  const PairRule* const rule = find_pair_rule("heat store");
  check_small_cases(3'000'000, with_effort(40), 150, 12, coverage, rule);
  // Where a ball can touch two images of another, the tiled scheduler uses the rule's scalar form.
  check_small_cases(
      1'000'000, with_effort(20), 6, 200, [](const Diagnostics& total) { return total.windows > 100; }, rule);
}

TEST_CASE("they agree with spin, materials, drag and Langevin's thermostat", "[same-bits][grains]") {
  const auto coverage = [](const Diagnostics& total) {
    return total.undone_events > 100 && total.serial_events > 100 && total.dilute_spells > 10;
  };
  check_small_cases(4'000'000, with_effort(50), 150, 12, coverage, &smooth_rule, random_grains);
  check_small_cases(
      5'000'000, with_effort(20), 6, 200, [](const Diagnostics& total) { return total.windows > 100; }, &smooth_rule,
      random_grains);
}

TEST_CASE("they agree on who falls asleep and wakes", "[same-bits][grains]") {
  Diagnostics total;
  std::ptrdiff_t sleeps = 0;
  std::ptrdiff_t wakes = 0;
  const auto is_covered = [&] { return total.undone_events > 100 && sleeps > 50 && wakes > 0; };
  for (std::uint64_t seed = 6'000'000; goes_on(seed - 6'000'000, with_effort(30), is_covered()); ++seed) {
    const Film film = check_all_schedulers(random_bed(seed, 2 + static_cast<int>(seed * 37 % 50)), seed, total);
    sleeps += std::ranges::count(film.events, Event::Kind::sleep, &Event::kind);
    wakes += std::ranges::count(film.events, Event::Kind::wake, &Event::kind);
  }
  CHECK(is_covered());
  for (std::uint64_t seed = 7'000'000; seed < 7'000'000U + with_effort(3) - 1; ++seed) {
    const RandomCase drawn = random_bed(seed, 800);
    CAPTURE(seed, drawn.description);
    check_tiled(drawn, seed, reference_film(drawn, 1), total);
  }
}

TEST_CASE("grains go on from a checkpoint with the same bits", "[same-bits][grains]") {
  for (std::uint64_t seed = 8'000'000; seed < 8'000'000U + with_effort(100); ++seed) {
    CAPTURE(seed);
    check_resumed(seed % 3 == 0 ? random_bed(seed, 20) : random_grains(seed, 40, 12));
  }
}

TEST_CASE("they agree on matter that flows", "[same-bits][flow]") {
  Diagnostics total;
  std::int64_t absorbed = 0;
  std::int64_t inserted = 0;
  const auto is_covered = [&] {
    return total.undone_events > 100 && total.serial_events > 100 && absorbed > 50 && inserted > 50;
  };
  for (std::uint64_t seed = 9'000'000; goes_on(seed - 9'000'000, with_effort(60), is_covered()); ++seed) {
    const RandomCase drawn = seed % 4 == 3 ? random_flow(seed, 1 + static_cast<int>(seed / 4 % 6), 60)
                                           : random_flow(seed, 1 + static_cast<int>(seed * 37 % 120), 10);
    const Outcome outcome = check_all_schedulers(drawn, seed, total).outcome;
    absorbed += outcome.absorbed;
    inserted += outcome.inserted;
    check_resumed(drawn);
  }
  CHECK(is_covered());
}

TEST_CASE("they agree on flows where many tiles run at once", "[same-bits][flow]") {
  Diagnostics total;
  for (std::uint64_t seed = 10'000'000; goes_on(seed - 10'000'000, with_effort(16), total.serial_events > 100);
       ++seed) {
    const RandomCase drawn = random_flow(seed, 2500, 5);
    CAPTURE(seed, drawn.description);
    check_tiled(drawn, seed, reference_film(drawn, 1), total);
  }
  CHECK(total.serial_events > 100);
}

TEST_CASE("they agree on wells, steps, bonds and swaps", "[same-bits][sticky]") {
  Diagnostics total;
  std::map<Event::Kind, int> kinds;
  std::int64_t swaps = 0;
  const auto is_covered = [&] {
    using enum Event::Kind;
    return total.undone_events > 100 && total.serial_events > 100 && total.abandoned_windows > 0 && swaps > 20 &&
           std::min({kinds[step_in], kinds[step_out], kinds[step_bounce], kinds[bond]}) > 100;
  };
  for (std::uint64_t seed = 11'000'000; goes_on(seed - 11'000'000, with_effort(48), is_covered()); ++seed) {
    const RandomCase drawn = seed % 4 == 3 ? random_sticky(seed, 2 + static_cast<int>(seed / 4 % 6), 60)
                                           : random_sticky(seed, 2 + static_cast<int>(seed * 37 % 100), 5);
    const Film film = check_all_schedulers(drawn, seed, total);
    for (const Event& event : film.events) ++kinds[event.kind];
    swaps += film.outcome.swaps;
    check_resumed(drawn);
  }
  CHECK(is_covered());
}

TEST_CASE("they agree on matter that sticks where many tiles run at once", "[same-bits][sticky]") {
  Diagnostics total;
  for (std::uint64_t seed = 12'000'000; goes_on(seed - 12'000'000, with_effort(10), total.serial_events > 100);
       ++seed) {
    const RandomCase drawn = random_sticky(seed, 2000, 2);
    CAPTURE(seed, drawn.description);
    check_tiled(drawn, seed, reference_film(drawn, 1), total);
  }
  CHECK(total.serial_events > 100);
}

TEST_CASE("threads that list the neighbours for swaps do not change them", "[same-bits][sticky]") {
  const ParticleSystem system = system_of(R"(box = { packing_fraction = 0.45 }
      species = { count = 9000, radius = { power_law = [0.36, 0.81, -3] } }
      swap = { rate = 300 })");
  EpochDriver alone(make_state(system), Engine::reference, make_workers(1));
  EpochDriver together(make_state(system), Engine::tiled, make_workers(2));
  const Outcome expected = film(alone, 0.6, 1, false).outcome;
  CHECK(expected.swaps > 5000);
  CHECK(film(together, 0.6, 1, false).outcome == expected);
}

TEST_CASE("the schedulers agree where many tiles run at once", "[same-bits]") {
  Diagnostics total;
  const auto is_covered = [&] {
    return std::min(total.undone_events, total.serial_events) > with_effort(1000) && total.abandoned_windows > 0;
  };
  for (std::uint64_t seed = 2'000'000; goes_on(seed - 2'000'000, with_effort(50), is_covered()); ++seed) {
    const RandomCase drawn = seed % 5 < 3 ? random_case(seed, 3000, 5) : random_grains(seed, 3000, 5);
    CAPTURE(seed, drawn.description);
    check_tiled(drawn, seed, reference_film(drawn, frame_count_for(seed)), total);
  }
  CHECK(is_covered());
}

TEST_CASE("a burst that no window can hold is left to strict order, with the same bits", "[same-bits]") {
  // A touching row with its speeds in reverse order sorts them, in n (n - 1) / 2 collisions and no time.
  constexpr int count = 300;
  RandomCase row{.system = {.box = {.size = {4 * count, 5}}}, .t_end = 0.5};
  for (int k = 0; k < count; ++k)
    row.system.particles.push_back({.position = {k + 1.0, 2}, .velocity = {1 - k / 256.0, 0}});
  const Outcome expected = reference_film(row, 1).outcome;
  CHECK(expected.collisions == count * (count - 1) / 2);

  EpochDriver driver(make_state(row.system), Engine::tiled, make_workers(2), {.particles_per_tile = 20});
  CHECK(film(driver, row.t_end, 1, false).outcome == expected);
  CHECK(driver.diagnostics().strict_stretches > 0);
  CHECK(driver.diagnostics().windows > 0);
}

TEST_CASE("the schedulers agree on where a wedge cuts an epoch short", "[same-bits]") {
  // A ball falls between two others, in a box that is a little too narrow for a row of three.
  const RandomCase wedge{.system = system_of(R"(box = { size = [2.99, 9], boundary = "walls", gravity = [0, -1] }
      species = { positions = [[0.5, 0.5], [2.49, 0.5], [1.5, 1.5], [1.4, 2.6]], temperature = 0 }
      collisions = { restitution = 0.3, wall_restitution = 0.3 })"),
                         .t_end = 4};
  const Film expected = reference_film(wedge, 1);
  CHECK(expected.outcome.guarded_collisions > 2048 * 8);
  State state = wedge.start();
  advance_all_pairs(state, wedge.t_end);
  CHECK(Outcome(state) == expected.outcome);
  Diagnostics total;
  check_tiled(wedge, 1, expected, total);
  check_strict(wedge, 1, expected, total);
  CHECK(total.strict_stretches > 0);
}

TEST_CASE("tiles really run at the same time", "[same-bits]") {
  ParticleSystem system{.box = {.size = {240, 240}}};
  for (int site = 0; site < 200 * 200; ++site) {
    const int row = site / 200;
    system.particles.push_back(
        {.position = {1.2 * (site % 200), 1.2 * row}, .velocity = {std::sin(site), std::cos(3 * site)}});
  }
  const int threads = GENERATE(1, 2, 8);
  EpochDriver driver(make_state(system), Engine::tiled, make_workers(threads), {.particles_per_tile = 2500});
  // Four tiles along each axis. A busy machine may need a few windows to schedule two threads together.
  driver.advance_to(0.5);
  while (threads > 1 && driver.diagnostics().most_tiles_at_once < 2 && driver.time() < 100) driver.step(100);
  CHECK((driver.diagnostics().most_tiles_at_once >= 2) == (threads > 1));
}

}  // namespace carom::test
