#include "particles/protocol/sleep.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "collide/level_floor.hpp"
#include "collide/material_table.hpp"
#include "collide/sleeper.hpp"
#include "numerics/portable_math.hpp"
#include "particles/protocol/support.hpp"

namespace carom {
namespace {

/// The thresholds of one review. Their defaults are in units of the smallest diameter and of gravity. A resting ball
/// never gets slower than its hops, so they also rise with the speed of the collapse guard.
struct Thresholds {
  explicit Thresholds(const State& state) {
    const Sleep& given = *state.conditions.collisions.sleep;
    const double gravity = state.epoch.gravity_size;
    const double diameter = 2 * state.scales.smallest_radius;
    const double falling = std::sqrt(gravity * diameter);
    const double hop = scalar::hop_speed(gravity, state.epoch);
    time_unit = diameter / falling;
    // The guard's own unit of time is shorter where the balls are fast. It is zero if the user has set the guard.
    const bool is_guard_chosen = state.guard.time_unit > 0;
    // Under a fast pour, a bed must stiffen as quickly as it is buried. Any haste leaves it looser, so a slow one has
    // none.
    const double haste = is_guard_chosen ? std::max(time_unit / state.guard.time_unit / 3, 1.0) : 1;
    // Hops make a rough bed creep, where true friction would hold it. So it is at rest once it is slower than they are.
    const bool creeps = is_rough(state.conditions);
    const double stride = creeps ? diameter / 32 : 0.02 * diameter;
    time = given.time.value_or(std::min(time_unit / (haste * haste), creeps ? stride / hop : never));
    quiver = std::max(0.1 * falling, 3 * hop);
    wake_speed = given.wake_speed.value_or(quiver);
    // A guard that Carom has chosen slows down once the pour is over, so balls that hop high can wait for that.
    const double hopping = std::min(hop * hop / gravity, is_guard_chosen ? diameter / 32 : never);
    leeway = given.speed ? *given.speed * time : std::max(stride, hopping);
    glide = given.speed ? 0 : 1.5 * std::min(hop, is_guard_chosen ? falling / 32 : never);
    const double least_gap = diameter / 256;
    gap = std::max(least_gap, is_guard_chosen ? hopping : 0);
    is_final = gap == least_gap;
  }

  /// The time in which a ball falls half a diameter.
  double time_unit;
  /// A ball is at rest if it has stayed within `leeway` of one place for this `time`, and is no faster than `quiver`.
  double time;
  double leeway;
  double quiver;
  double wake_speed;
  /// No hit slows a ball below the guard's speed, so one would glide along a floor for ever. It may stop at this speed.
  double glide;
  /// How far a ball may be able to sink, and still count as held up.
  double gap;
  /// Whether the gap has its least value. Until then, later reviews may still wake a ball that lies loosely.
  bool is_final;
};

bool glides(const Flight& flight, std::int32_t species, double fastest, const EpochParameters& epoch) {
  return squared_norm(cross(flight.velocity, epoch.gravity)) < fastest * fastest * squared_norm(epoch.gravity) &&
         lies_on_level_floor(flight, species, epoch);
}

/// Moves the anchors of the balls that have strayed, and tells of each flight whether it is at rest or asleep. A ball
/// that a hit has woken keeps its anchor, so it can go back to sleep at once if it has not moved.
std::vector<Wakefulness> find_balls_at_rest(State& state, const Thresholds& thresholds, bool had_sleepers,
                                            Workers& workers) {
  std::vector<SleepState::Anchor>& anchors = state.sleep.anchors;
  const bool is_first = anchors.size() != state.size();
  anchors.resize(state.size());
  const double now = state.epoch_start;
  std::vector<Wakefulness> balls(state.size(), Wakefulness::moving);
  workers.for_blocks(state.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    for_ids(state, begin, end, [&](std::size_t id) {
      const Flight& flight = state.flight(id);
      SleepState::Anchor& anchor = anchors[id];
      const double strayed = std::sqrt(squared_norm(nearest_image(flight.position - anchor.place, state.epoch)));
      const double speed = std::sqrt(squared_norm(flight.velocity));
      if (is_first || strayed > thresholds.leeway) anchor = {flight.position, now};
      if (had_sleepers && speed == 0) {
        balls[state.places[id]] = Wakefulness::asleep;
      } else if (speed < thresholds.quiver && now - anchor.since >= thresholds.time) {
        balls[state.places[id]] = Wakefulness::slow;
      } else if (speed < thresholds.quiver && glides(flight, state.species[id], thresholds.glide, state.epoch)) {
        balls[state.places[id]] = Wakefulness::gliding;
      }
    });
  });
  return balls;
}

/// A review costs as much as a few events for each ball. Balls under load make hundreds in no time, so reviews come
/// sooner while the balls are busy. They come later in a large bed where only a few stragglers still move, since they
/// would be all the cost there.
double next_interval(const State& state, double time_unit, bool had_sleepers) {
  const SleepState& sleep = state.sleep;
  const auto count = static_cast<double>(state.size());
  const double usual = floor_power_of_two(time_unit / 4);
  const double each = static_cast<double>(state.tally.events() - sleep.events) / count;
  if (sleep.interval == 0) return usual;
  if (each > 32) return std::clamp(sleep.interval / 2, usual / 64, usual);
  const double patience = had_sleepers && each < 1 ? std::clamp(floor_power_of_two(count / 4096), 1.0, 8.0) : 1;
  return std::min(each < 8 ? 2 * sleep.interval : sleep.interval, usual * patience);
}

}  // namespace

SleepPlan review_sleep(State& state, Workers& workers) {
  EpochParameters& epoch = state.epoch;
  SleepState& sleep = state.sleep;
  const bool had_sleepers = std::exchange(epoch.has_sleepers, false);
  if (had_sleepers) sleep.slept_until = state.epoch_start;
  if (!epoch.allows_sleep || state.size() == 0) return {};

  const Thresholds thresholds(state);
  epoch.wake_speed = thresholds.wake_speed;
  sleep.interval = next_interval(state, thresholds.time_unit, had_sleepers);
  sleep.events = state.tally.events();
  const double next_multiple = (std::floor(state.epoch_start / sleep.interval) + 1) * sleep.interval;
  const double review_at = std::max(next_multiple, next_instant(state.epoch_start));
  std::vector<Wakefulness> balls = find_balls_at_rest(state, thresholds, had_sleepers, workers);
  // A heap in which each ball is held by its neighbours may still give way as a whole. Only motion can show that, so
  // after a change all balls get the time to pick up speed.
  if (state.epoch_start < sleep.disturbed_at + 2 * thresholds.time_unit) return {review_at};
  if (std::ranges::all_of(balls, [](Wakefulness ball) { return ball == Wakefulness::moving; })) return {review_at};
  settle_sleepers(balls, state, thresholds.gap, thresholds.quiver, thresholds.is_final, workers);

  workers.for_each(state.size(), [&](std::size_t place) {
    Vec3& velocity = state.flights[place].velocity;
    velocity = balls[place] == Wakefulness::asleep ? Vec3{} : scalar::kept_awake(velocity, epoch);
    if (balls[place] == Wakefulness::asleep && epoch.has_spin()) std::ranges::fill(state.side.at(place), 0);
  });
  const auto sleepers = std::ranges::count(balls, Wakefulness::asleep);
  epoch.has_sleepers = sleepers > 0;
  return sleepers == std::ssize(balls) && thresholds.is_final ? SleepPlan{never, true} : SleepPlan{review_at};
}

}  // namespace carom
