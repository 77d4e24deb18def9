#include "particles/protocol/sleep.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "collide/sleeper.hpp"
#include "numerics/portable_math.hpp"
#include "particles/protocol/support.hpp"

namespace carom {
namespace {

/// The thresholds of one review. Their defaults are in units of the smallest diameter d and of gravity g.
struct Thresholds {
  explicit Thresholds(const State& state) {
    const Sleep& given = *state.conditions.collisions.sleep;
    const EpochParameters& epoch = state.epoch;
    const double diameter = 2 * state.scales.smallest_radius;
    const double falling = std::sqrt(epoch.gravity_size * diameter);
    time_unit = diameter / falling;
    // A resting ball never gets slower than its hops, whose speed the collapse guard sets.
    const double hop = scalar::hop_speed(epoch.gravity_size, epoch);
    speed = given.speed.value_or(std::max(0.1 * falling, 3 * hop));
    wake_speed = given.wake_speed.value_or(2 * speed);
    gap = std::min(speed * speed / epoch.gravity_size, diameter / 32);
  }

  /// This is sqrt(d / g).
  double time_unit;
  double speed;
  double wake_speed;
  /// How far a ball may be able to sink, and still count as held up. It is twice the height of a hop at `speed`.
  double gap;
};

/// A review costs as much as a few events for each ball. Balls under load make hundreds in no time, so reviews come
/// sooner while the balls are busy.
double next_interval(const State& state, double time_unit) {
  const SleepState& sleep = state.sleep;
  const double longest = floor_power_of_two(time_unit * 0.25);
  const double each = static_cast<double>(state.tally.events() - sleep.events) / static_cast<double>(state.size());
  if (sleep.interval == 0) return longest;
  if (each > 2 * 16) return std::max(sleep.interval / 2, longest / 64);
  return std::min(each < 16 / 2 ? 2 * sleep.interval : sleep.interval, longest);
}

}  // namespace

SleepPlan review_sleep(State& state, Workers& workers) {
  EpochParameters& epoch = state.epoch;
  SleepState& sleep = state.sleep;
  const bool had_sleepers = std::exchange(epoch.has_sleepers, false);
  if (had_sleepers) sleep.slept_until = state.epoch_start;
  if (!epoch.allows_sleep) return {};

  const Thresholds thresholds(state);
  epoch.wake_speed = thresholds.wake_speed;
  sleep.interval = next_interval(state, thresholds.time_unit);
  sleep.events = state.tally.events();
  const double next_multiple = (std::floor(state.epoch_start / sleep.interval) + 1) * sleep.interval;
  const double review_at = std::max(next_multiple, next_instant(state.epoch_start));
  // A heap in which each ball is held by its neighbours may still give way as a whole. Only motion can show that, so
  // after a change all balls get the time to pick up speed.
  if (state.epoch_start < sleep.disturbed_at + 2 * thresholds.time_unit) return {review_at};

  std::vector<Wakefulness> balls(state.size());
  workers.for_each(state.size(), [&](std::size_t id) {
    const double squared_speed = squared_norm(state.flight(id).velocity);
    balls[id] = squared_speed < thresholds.speed * thresholds.speed ? Wakefulness::slow : Wakefulness::moving;
    if (had_sleepers && squared_speed == 0) balls[id] = Wakefulness::asleep;
  });
  if (std::ranges::all_of(balls, [](Wakefulness ball) { return ball == Wakefulness::moving; })) return {review_at};
  settle_sleepers(balls, state, thresholds.gap, thresholds.speed, workers);

  workers.for_each(state.size(), [&](std::size_t id) {
    Vec3& velocity = state.flight(id).velocity;
    velocity = balls[id] == Wakefulness::asleep ? Vec3{} : scalar::kept_awake(velocity, epoch);
    if (balls[id] == Wakefulness::asleep && epoch.has_spin()) std::ranges::fill(state.side.at(state.places[id]), 0);
  });
  const auto sleepers = std::ranges::count(balls, Wakefulness::asleep);
  epoch.has_sleepers = sleepers > 0;
  return sleepers == std::ssize(balls) ? SleepPlan{never, true} : SleepPlan{review_at};
}

}  // namespace carom
