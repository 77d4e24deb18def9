#include "particles/protocol/guard_control.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/portable_math.hpp"
#include "particles/measure/sums.hpp"

namespace carom {
namespace {

/// The guard's share rises no further than the first of these in ordinary piles. A row of balls that nearly fits
/// between two walls is wedged: its rate of collisions goes as the inverse cube of the guard's speed, so it would
/// almost stop the clock at that share, and may have the second.
constexpr double pile_share = 0x1p-5;
constexpr double wedge_share = 0x1p-1;

/// Sleep ends the hops of resting balls, and gives up finer motion than `pile_share` anyway. So the share begins there,
/// and rises up to this one while a bed settles. Hops of four times this would keep a deep bed from ever coming to
/// rest.
constexpr double settling_share = 0x1p-3;

/// The mass-weighted r.m.s. speed, in the frame of the centre of mass along the axes where its motion is conserved.
double present_speed(const State& state, const Sums& sums) {
  const double swelling = 2 * state.scales.smallest_radius * state.epoch.growth;
  // A system at rest needs a guard as soon as it is driven, and motion far slower than the drift is lost in rounding.
  const double least = 1e-6 * squared_driven_speed(state) + swelling * swelling + 1e-16 * squared_norm(sums.drift);
  // Sleepers do not count, except that a few fast balls above a large bed must not set the speed for all of it.
  const double mass = std::max(sums.mass - sums.sleeping_mass, sums.mass / 8);
  return std::sqrt(std::max(sums.temperature.value_or(0) * sums.freedoms / mass, least));
}

}  // namespace

GuardPlan plan_guard(State& state, Workers& workers) {
  GuardState& guard = state.guard;
  const double diameter = 2 * state.scales.smallest_radius;
  const double falling = std::sqrt(state.epoch.gravity_size * diameter);
  const Sums sums = sum_particles(state, workers);
  // A pour passes all its momentum down to the sleepers in guarded collisions, whose speed must keep up with it.
  const double scale = std::max(falling, present_speed(state, sums) / (state.epoch.allows_sleep ? 2 : 8));
  if (scale == 0) return {0, never};

  if (state.epoch.allows_sleep) guard.share = std::max(guard.share, pile_share);
  guard.time_unit = diameter / scale;
  guard.depth = falling > 0 ? sums.potential_energy / (sums.mass * falling * falling) : 0;
  if (guard.next_length == 0) guard.next_length = guard.time_unit / 64;
  guard.collisions = state.tally.collisions + state.tally.wall_collisions;
  guard.guarded_collisions = state.tally.guarded_collisions;
  guard.limit = guard.guarded_collisions + 2048 * (static_cast<std::int64_t>(state.size()) + 4);
  // Under gravity, a quiet fall can end in a pile at any time, so an epoch lasts no longer than a short fall.
  return {guard.share * scale,
          floor_power_of_two(std::min(guard.next_length, falling > 0 ? 2 * diameter / falling : never))};
}

void review_guard(State& state, double length) {
  GuardState& guard = state.guard;
  guard.limit = INT64_MAX;
  if (!(length > 0 && guard.time_unit > 0)) return;
  const auto count = static_cast<double>(state.size());
  const auto all = static_cast<double>(state.tally.collisions + state.tally.wall_collisions - guard.collisions);
  const auto guarded = static_cast<double>(state.tally.guarded_collisions - guard.guarded_collisions);

  // Up to 128 guarded collisions for each particle and time unit are cheap. More than twice what a pile's weight
  // explains at `pile_share` means that balls are wedged. The 4 extra keep single collisions in a short epoch from
  // counting as a high rate.
  const double usual = 128 * count * length / guard.time_unit + 4;
  const double wedged = usual * std::max(32.0, 3 * guard.depth);
  // Where balls sleep, a thin layer has all the events, and should cost little more than the reviews of sleep do.
  const bool sleeps = state.epoch.allows_sleep;
  const double cheap = sleeps ? (8 * count + 2000) * length / guard.time_unit + 4 : usual;
  const double ceiling = sleeps ? settling_share : pile_share;
  if (const double excess = guarded / (guard.share < ceiling ? cheap : wedged); excess > 1 && guarded > all / 4) {
    guard.share = guard.share < ceiling ? std::min(2 * guard.share * floor_power_of_two(excess), ceiling)
                                        : std::min(2 * guard.share, wedge_share);
  } else if (guarded < (guard.share > ceiling ? wedged / 16 : cheap / 4) || guarded < all / 16) {
    guard.share = std::max(guard.share / 2, GuardState::lowest_share);
  }

  // A gas that cools by Haff's law halves its speed as the time doubles. Beginning an epoch costs as much as a few
  // collisions for each particle, which is little beside these.
  const double work = std::max(all - guarded, all / 8) / (64 * count + 256);
  guard.next_length = std::min(2 * std::max(length, guard.next_length / 2), work > 0 ? length / work : never);
}

}  // namespace carom
