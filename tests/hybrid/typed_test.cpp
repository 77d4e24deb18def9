// A member of a typed model must not depend on the members that it runs with. Alone, each of its instants is worked out
// in full when it first occurs; in company, nearly all are replayed from other members.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "hybrid/lanes.hpp"
#include "scenario/document.hpp"
#include "scenario/hybrid/hybrid_scenario.hpp"
#include "scenario/model_keys.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/effort.hpp"

namespace carom::hybrid {
namespace {

constexpr const char* rattling_blocks = R"toml(
model = "equations"
t_end = 20
parameters = { gap = 0.4, mu = 0.05, e = 0.6, soft = 1 }
state = { x = 1, v = 0.3, y = 1.5, w = -0.2, n = 0 }
flow = { x = "v", y = "w", v = "-x - mu * sign(v) + cos(t)", w = "1 - y - w * abs(w) + if(soft > 1, max(x, 0)^1.5, 0)" }
transition = [
  { when = "y - x <= gap / 9 && w < v", if = "v - w < 1e-3", stop = true },
  { when = "y - x <= gap / 9 && w < v", do = { v = "v + (1 + e) * (w - v) / 2", w = "w - (1 + e) * (w - v) / 2" } },
  { becomes = "x * y > gap || n > 3 && v < 0", do = { n = "n + 1" } },
])toml";

/// The bits of one member's status, outputs and events.
std::vector<std::uint64_t> bits_of(const Results& results, std::size_t member) {
  std::vector<std::uint64_t> bits{static_cast<std::uint64_t>(results.status[member])};
  for (const std::vector<double>& output : results.outputs)
    bits.push_back(std::bit_cast<std::uint64_t>(output[member]));
  for (const Event& event : results.events[member])
    bits.insert(bits.end(), {std::bit_cast<std::uint64_t>(event.time), event.kind});
  return bits;
}

TEST_CASE("a typed member has the same bits alone and in company, at any vector width", "[properties]") {
  const std::string name =
      GENERATE("typed-pendulum", "typed-ball", "typed-stairs", "rimless-wheel", "buck-converter", "relief-valve", "");
  Value root = (name.empty() ? Scenario::parse(rattling_blocks) : Scenario::load(name)).document().root;
  conform(root, keys_of(root));
  const HybridScenario scenario = read_hybrid_scenario({root, ""});
  const auto count = static_cast<std::size_t>(std::max(test::with_effort(300), 6));
  const std::vector t_ends(count, std::min(root.find("t_end")->number().value(), 20.0));
  std::vector<double> parameters;
  test::Dice dice(1, 0);
  for (std::size_t member = 0; member < count; ++member) {
    for (const double usual : scenario.parameters) parameters.push_back(usual * dice.between(0.8, 1.2));
  }

  const Results together = integrate(*scenario.model, {.keep_events = true}, {t_ends, parameters});
  const std::vector<double> times{0, t_ends[0] / 3};
  for (std::size_t member = 0; member < count; ++member) {
    const Integration other{.frame_times = times, .keep_events = true, .target = member % lane_kernels().size()};
    const Results alone =
        integrate(*scenario.model, other,
                  {std::span(t_ends).first(1), std::span(parameters).subspan(member * scenario.parameters.size())});
    CAPTURE(name, member, alone.reasons);
    REQUIRE(alone.status[0] == MemberStatus::done);
    REQUIRE(bits_of(alone, 0) == bits_of(together, member));
  }
}

}  // namespace
}  // namespace carom::hybrid
