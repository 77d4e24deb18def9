#include <deque>
#include <optional>
#include <vector>

#include "particles/protocol/epoch_driver.hpp"
#include "particles/schedule/lanes/lane_pool.hpp"
#include "support/catch.hpp"
#include "support/effort.hpp"
#include "support/random_cases.hpp"
#include "support/systems.hpp"

namespace carom::test {
namespace {

/// One member's run, which logs its events and pauses seven times on its way.
struct LoggedMember {
  LoggedMember(const RandomCase& drawn, Engine engine, const Tuning& tuning)
      : driver(drawn.start(), engine, make_workers(1), tuning), t_end(drawn.t_end) {
    driver.on_events([this](std::span<const Event> more) { events.insert(events.end(), more.begin(), more.end()); });
  }

  /// Returns true once it has ended, and false if it waits for the lanes.
  bool advance() {
    for (; pauses <= 7; ++pauses) {
      while (!driver.step(t_end * pauses / 7)) {
        if (!driver.is_waiting()) continue;
        ++waits;
        return false;
      }
    }
    return true;
  }

  EpochDriver driver;
  double t_end;
  int pauses = 1;
  int waits = 0;
  std::vector<Event> events;
};

/// Runs the cases side by side on every vector target. Returns how many of them have had a lane.
int check_in_lanes(const std::vector<RandomCase>& cases) {
  std::deque<LoggedMember> expected;
  for (const RandomCase& drawn : cases) REQUIRE(expected.emplace_back(drawn, Engine::reference, Tuning{}).advance());

  int in_lanes = 0;
  for (std::size_t kernel = 0; kernel < lane_kernels(2).size(); ++kernel) {
    LanePool pool(kernel);
    std::vector<std::optional<LoggedMember>> members(cases.size());
    for (std::size_t k = 0; k < cases.size(); ++k) members[k].emplace(cases[k], Engine::tiled, Tuning{.lanes = &pool});
    in_lanes = 0;
    for (std::size_t ended = 0; ended < members.size(); pool.run()) {
      for (std::size_t k = 0; k < cases.size(); ++k) {
        if (!members[k] || !members[k]->advance()) continue;
        CAPTURE(kernel, k, cases[k].description);
        REQUIRE(Outcome(members[k]->driver.state()) == Outcome(expected[k].driver.state()));
        REQUIRE(members[k]->events == expected[k].events);
        in_lanes += members[k]->waits > 0 ? 1 : 0;
        members[k].reset();
        ++ended;
      }
    }
  }
  return in_lanes;
}

}  // namespace

TEST_CASE("unlike members in lanes have the reference's bits", "[same-bits][lanes]") {
  const PairRule* const rule = GENERATE(&smooth_rule, find_pair_rule("heat store"));
  const int dimensions = GENERATE(2, 3);
  const int pools = with_effort(rule == &smooth_rule ? 5 : 2);
  int in_lanes = 0;
  std::uint64_t seed = 4'000'000;
  for (int pool = 0; pool < pools; ++pool) {
    // There are more members than lanes, so some run alone.
    std::vector<RandomCase> cases;
    while (cases.size() < member_lanes + 3) {
      ++seed;
      RandomCase drawn = random_case(seed, 1 + static_cast<int>(seed % 13), 60);
      drawn.pair_rule = rule;
      if (drawn.system.box.dimensions == dimensions) cases.push_back(std::move(drawn));
    }
    CAPTURE(seed);
    in_lanes += check_in_lanes(cases);
  }
  CHECK(in_lanes > 3 * pools);
}

TEST_CASE("lanes cover walls, periods, gravity, unequal balls and collapse", "[same-bits][lanes]") {
  const std::vector<RandomCase> cases{
      {.system = system_of(R"(box = { size = [10, 10], boundary = "walls", gravity = [0, -1] }
           species.count = 16)"),
       .t_end = 600},
      {.system = system_of(R"(box.size = [9, 7]
           species = [{ count = 9, radius.uniform = [0.2, 0.6] }, { count = 2, radius = 0.9, mass = 30 }])"),
       .t_end = 200},
      // Marbles in metres and seconds come to rest on the floor.
      {.system = system_of(R"(box = { size = [0.1, 0.2], boundary = ["periodic", "walls"], gravity = [0, -9.81] }
           species = { count = 12, radius = 0.008, mass = 0.005, temperature = 1e-3 }
           collisions = { restitution = 0.6, wall_restitution = 0.5 })"),
       .t_end = 1.5},
      // This wedge exhausts the collapse guard, which cuts epochs short.
      {.system = system_of(R"(box = { size = [2.99, 9], boundary = "walls", gravity = [0, -1] }
           species = { positions = [[0.5, 0.5], [2.49, 0.5], [1.5, 1.5], [1.4, 2.6]], temperature = 0 }
           collisions = { restitution = 0.3, wall_restitution = 0.3 })"),
       .t_end = 4}};
  CHECK(check_in_lanes(cases) == 4);
}

}  // namespace carom::test
