#include "run/particles/sleep_notes.hpp"

#include <algorithm>
#include <set>

#include "collide/wall.hpp"
#include "scenario/particles/stage_context.hpp"

namespace carom {
namespace {

/// Whether a source makes new balls of a species that is tracked.
bool tracks_a_source(const ParticleScenario& scenario) {
  std::set<std::int32_t> tracked;
  for (const Stage& stage : scenario.stages) tracked.insert(stage.tracked_species.begin(), stage.tracked_species.end());
  return std::ranges::any_of(scenario.stages, [&](const Stage& stage) {
    return std::ranges::any_of(stage.conditions.sources, [&](const ParticleSource& source) {
      return source.rate > 0 && tracked.contains(source.species);
    });
  });
}

}  // namespace

bool is_mostly_at_rest(double guarded, double all) { return guarded >= 1e4 && 2 * guarded > all; }

bool forgoes_sleep(const Vec3& gravity, const Conditions& conditions, bool grows) {
  for (int wall = 0; wall < wall_count; ++wall) {
    const bool is_floor = inward_sign(wall) * gravity[axis_of(wall)] < 0;
    if (is_floor && (moves(conditions.walls[wall]) || conditions.walls[wall].temperature > 0)) return false;
  }
  return !conditions.collisions.sleep && lets_balls_sleep(gravity, conditions, grows);
}

bool would_gain_from_sleep(const ParticleEngine& engine) {
  const auto& tally = engine.state().tally;
  return forgoes_sleep(engine.box().gravity, engine.conditions(), engine.is_growing()) &&
         !has_slept_since(engine.state(), 0) &&
         is_mostly_at_rest(static_cast<double>(tally.guarded_collisions),
                           static_cast<double>(tally.collisions + tally.wall_collisions));
}

bool is_slow_without_sleep(const ParticleEngine& engine) {
  return engine.state().tally.guarded_collisions >= 1'000'000 && would_gain_from_sleep(engine);
}

bool sleep_can_act(const ParticleScenario& scenario) {
  return std::ranges::any_of(
      scenario.stages, [](const Stage& stage) { return stage.conditions.collisions.sleep && permits_sleep(stage); });
}

std::vector<std::string> notes_before_run(const ParticleScenario& scenario) {
  std::vector<std::string> notes = scenario.start.notes;
  if (scenario.has_sleep() && !sleep_can_act(scenario)) notes.emplace_back(note_on_idle_sleep);
  if (tracks_a_source(scenario)) {
    notes.emplace_back(
        "output.track follows only the balls that are there at the start; the frames have those that a source makes");
  }
  return notes;
}

}  // namespace carom
