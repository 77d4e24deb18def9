#include "analysis/lag_schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "numerics/portable_math.hpp"

namespace carom {
namespace {

constexpr std::size_t most_lags = 4000;
constexpr double flights_in_first_lag = 1.0 / 16;

void read_even_ratios(const Setting& table, const AnalysisContext& context, double decay_time, LagPlan& plan) {
  const double interval = context.subject.times.interval;
  const double measured = context.subject.measured_time;
  // A shorter lag would drown in the rounding of the clock.
  const double shortest = 1e-12 * measured;
  const double flight = std::min(context.free_time, decay_time);
  const double usual_first = std::max(std::min(flight * flights_in_first_lag, interval), shortest);
  const Setting first_lag = table.resolve("first_lag", usual_first);
  const double first = first_lag.real();
  if (first < shortest) first_lag.refuse("that is under 1e-12 of the measured time. Use a longer lag");
  // Members of an ensemble then all have 64 lags, of which the last is just short of the run.
  const double usual_ratio = measured > first ? portable_exp(portable_log(measured / first) / 63.001) : 2;
  plan.ratio = table.resolve("lag_ratio", std::max(usual_ratio, 1.01)).real();
  plan.first = first / interval;
  plan.in_each_level = static_cast<std::size_t>(std::ceil(std::numbers::ln2 / portable_log(plan.ratio)));
  plan.in_first_level = plan.in_each_level;
  while (plan.lag(plan.in_first_level) <= 1) ++plan.in_first_level;
  // The samples after an origin should cost little beside the collisions until the next, if that leaves enough
  // particles and origins for a smooth curve.
  plan.origin_spacing = std::min({128 * context.free_time / interval, context.rarest_species / 1000, 25.0});
}

}  // namespace

double LagPlan::lag(std::size_t index) const {
  if (ratio > 0) return first * portable_exp(static_cast<double>(index) * portable_log(ratio));
  const std::size_t level = index < in_first_level ? 0 : index / in_each_level - 1;
  return std::ldexp(static_cast<double>(index + 1 - in_each_level * level), static_cast<int>(level));
}

std::vector<Key> lag_keys() {
  return {{.path = "first_lag",
           .lowest = 0,
           .excludes_lowest = true,
           .otherwise = "about 1/16 of the free time; with an `interval`, lags are whole intervals",
           .follows_t_end = true,
           .help = "The shortest time lag."},
          {.path = "lag_ratio",
           .lowest = 1.01,
           .highest = 10,
           .otherwise = "that of 64 lags up to the measured time",
           .follows_t_end = true,
           .help = "The ratio of each time lag to the one before."}};
}

LagPlan read_lags(const Setting& table, const AnalysisContext& context, double decay_time) {
  const auto given = table.has("first_lag") ? table.find("first_lag") : table.find("lag_ratio");
  if (given && context.has_stored_frames)
    given->refuse("stored frames give only lags of whole frames. Leave it out, and thin them with `interval`");
  LagPlan plan;
  if (given || (!context.has_own_interval && context.defaults != Defaults::of_format_1))
    read_even_ratios(table, context, decay_time, plan);
  const double longest = context.subject.measured_time / context.subject.times.interval * (1 + 1e-14);
  while (plan.shown < most_lags && plan.lag(plan.shown) <= longest) ++plan.shown;
  return plan;
}

double lag_memory(const LagPlan& plan, const AnalysisSubject& subject) {
  const std::size_t later_lags = plan.shown - std::min(plan.shown, plan.in_first_level);
  const std::size_t origins = later_lags / plan.in_each_level + 3;
  return static_cast<double>(origins * subject.largest_number() * sizeof(Vec3)) +
         32 * static_cast<double>(plan.shown * (subject.species + 1)) * (subject.copies_of_sums() + 2);
}

std::vector<double> LagSchedule::lags() const {
  std::vector<double> lags(plan_.shown);
  for (std::size_t index = 0; index < lags.size(); ++index) lags[index] = plan_.lag(index) * times_.interval;
  return lags;
}

double LagSchedule::due_time(std::size_t level) const {
  return levels_[level].origin_time + (levels_[level].step == 0 ? 0 : plan_.lag(next_lag(level)));
}

double LagSchedule::next_in_intervals() const {
  double next = never;
  for (std::size_t level = 0; level < levels_.size(); ++level) next = std::min(next, due_time(level));
  return next;
}

void LagSchedule::advance(const std::vector<Vec3>& now, const Compare& compare) {
  latest_ = next_in_intervals();
  for (std::size_t index = 0; index < levels_.size(); ++index) {
    if (levels_[index].step > 0 && due_time(index) == latest_) {
      compare(next_lag(index), levels_[index].origin_time * times_.interval, levels_[index].origin);
      move_on(index);
    }
    if (Level& level = levels_[index]; level.step == 0 && due_time(index) == latest_) {
      level.origin = now;
      level.step = first_step(index);
    }
  }
}

void LagSchedule::move_on(std::size_t index) {
  const double lag = plan_.lag(next_lag(index));
  if (++levels_[index].step <= plan_.in_first_level) return;
  // The next level takes over the run's first origin before that is replaced.
  if (index + 1 == levels_.size()) levels_.push_back({levels_[index].origin, 0, first_step(index + 1)});
  Level& level = levels_[index];
  const double wait = times_.are_even ? 0 : times_.draw(std::bit_cast<std::uint64_t>(level.origin_time), index + 1) / 2;
  level.origin_time += std::max(lag, plan_.origin_spacing) * (1 + wait);
  level.step = 0;
}

void LagSchedule::load_first_version(Archive& archive, std::uint64_t samples) {
  const std::uint64_t last = std::max<std::uint64_t>(samples, 1) - 1;
  levels_.resize(std::bit_width(last / plan_.in_first_level) + 1);
  for (std::size_t index = 0; Level & level : levels_) {
    archive.in_bulk(level.origin);
    const std::uint64_t since = last % (plan_.in_first_level << index);
    level.origin_time = static_cast<double>(last - since);
    level.step = samples == 0 ? 0 : std::max(first_step(index), (since >> index) + 1);
    ++index;
  }
  latest_ = static_cast<double>(last);
}

}  // namespace carom
