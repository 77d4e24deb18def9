#include "particles/protocol/growth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/portable_math.hpp"
#include "particles/measure/sums.hpp"
#include "particles/protocol/capture.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// The relative change that one epoch makes to the radii in a dilute gas, or to the gaps in a dense one. The
/// temperature rises by twice this.
constexpr double change_each_epoch = 0.02;

/// At a higher compressibility, the gaps between the particles are lost in rounding.
constexpr double highest_compressibility = 1e12;

/// How fast diameters may grow, over the thermal speed, for a high pressure to mean a jam. Any faster, and the pressure
/// diverges in clusters that have had no time to loosen. Such a growth ends at the second ratio.
constexpr double fastest_growth = 0.015;
constexpr double eased_growth = 0.004;

GrowthProgress::Reading read_totals(const State& state) {
  const Tally& tally = state.tally;
  GrowthProgress::Reading totals{.collisions = tally.impacts()};
  for (std::size_t k = 0; k < tensor_components.size(); ++k) {
    if (tensor_components[k].first == tensor_components[k].second) totals.virial += tally.virial[k].value();
  }
  return totals;
}

double boundary_impulse(const Tally& tally) {
  double impulse = tally.obstacle_impulse.value();
  for (const ExactSum& wall : tally.wall_impulse) impulse += wall.value();
  return impulse;
}

/// How long the radii take to reach a packing fraction. Between walls that move, it looks no further than `longest`.
double time_to_fill(double fraction, double longest, const State& state, Workers& workers) {
  const EpochParameters& epoch = state.epoch;
  const double filled = filled_volume(state, workers);
  const auto needed_at = [&](double time) {
    const Vec3 size = state.defaults == Defaults::of_format_1 ? epoch.size : bounds_at(time, epoch).size();
    return growth_time(filled / (volume_of(size, epoch.dimensions) * epoch.open_share), fraction, epoch.growth,
                       epoch.dimensions);
  };
  if (!has_moving_walls(epoch) || state.defaults == Defaults::of_format_1) return std::max(needed_at(0), 0.0);
  if (needed_at(longest) > longest) return never;
  double early = 0;
  double late = longest;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (early + late) / 2;
    (needed_at(middle) > middle ? early : late) = middle;
  }
  return late;
}

/// The temperature at which the thermal speed is that at which diameters grow.
double swelling_temperature(double rate, const State& state, Workers& workers) {
  double sum = 0;
  const auto swelling_of = [&](std::size_t id) {
    const double speed = 2 * state.flight(id).radius * rate;
    return state.masses[id] * speed * speed;
  };
  fold_by_id(state, workers, swelling_of, [&](double term) { sum += term; });
  return sum / static_cast<double>(state.size());
}

/// Updates the compressibility from the epoch that has just ended, and chooses the next one's length.
void measure_epoch(GrowthProgress& growth, const State& state, double length, double temperature) {
  growth.until_full -= length;
  growth.until_too_large -= length;
  if (!(length > 0)) return;

  const auto count = static_cast<double>(state.size());
  const GrowthProgress::Reading now = read_totals(state);
  const double impulse_now = boundary_impulse(state.tally);
  const GrowthProgress::Reading gained{
      now.virial - growth.totals.virial + (impulse_now - growth.impulse) * state.scales.mean_radius,
      now.collisions - growth.totals.collisions, (growth.start_temperature + temperature) / 2 * length};
  growth.totals = now;
  growth.impulse = impulse_now;
  const auto compressibility_of = [&](const GrowthProgress::Reading& reading) {
    return reading.heat > 0 ? 1 + reading.virial / (state.box.dimensions * count * reading.heat) : 1;
  };
  growth.gathered = {growth.gathered.virial + gained.virial, growth.gathered.collisions + gained.collisions,
                     growth.gathered.heat + gained.heat};
  if (now.collisions < growth.relaxed_at) growth.gathered = {};
  if (growth.gathered.collisions >= 1000)
    growth.compressibility = compressibility_of(std::exchange(growth.gathered, {}));

  // Each epoch costs a pass over the particles. That is too costly for under a quarter of a collision a particle, and
  // negligible beside sixteen, so the length is kept between those two.
  growth.has_collided = growth.has_collided || gained.collisions > 0;
  const double each_collision = length / static_cast<double>(std::max<std::int64_t>(gained.collisions, 1));
  const double by_pressure =
      change_each_epoch / (std::max({growth.compressibility, compressibility_of(gained), 1.0}) * std::abs(growth.rate));
  const auto most = static_cast<double>(GrowthProgress::most_planned_collisions(state.size()));
  growth.next_length = std::min(std::clamp(by_pressure, each_collision * count / 8, each_collision * most),
                                std::max(length, growth.next_length) * (growth.has_collided ? 4 : 16));
}

/// This is the held temperature, unless the growth has been eased, or surfaces grow at over a quarter of the thermal
/// speed.
double next_temperature(const GrowthProgress& growth, const State& state, double temperature, Workers& workers) {
  if (growth.eased_temperature > 0) return std::max(growth.held_temperature, growth.eased_temperature);
  if (growth.rate < 0 || temperature <= growth.held_temperature) return growth.held_temperature;
  // If the particles were any colder, each rescaling would slow the pairs that have just parted so much that their
  // growing surfaces meet again, ever sooner.
  return std::max(growth.held_temperature,
                  std::min(temperature, 16 * swelling_temperature(growth.rate, state, workers)));
}

/// If the pressure is getting high and the growth is too fast for it to mean a jam, this makes the particles hotter
/// until the end. Hard particles know only the ratio of the two speeds, so that is slower growth on the same schedule.
void ease_if_too_fast(GrowthProgress& growth, const State& state, double temperature, Workers& workers) {
  // A cold pile has a high compressibility from its weight alone, so under gravity the easing waits for half of the
  // compressibility that ends the growth.
  const double high = state.epoch.has_gravity && growth.last_compressibility < never ? never : 300;
  // With wells or shoulders, the temperature changes what the particles do.
  if (!growth.may_ease || growth.rate < 0 || state.epoch.has_steps() ||
      growth.compressibility < std::min(high, growth.last_compressibility / 2))
    return;
  growth.may_ease = false;
  const double swelling = swelling_temperature(growth.rate, state, workers);
  if (swelling <= fastest_growth * fastest_growth * growth.held_temperature) return;
  growth.eased_temperature = swelling / (eased_growth * eased_growth);
  growth.next_length *= std::sqrt(std::min(temperature / growth.eased_temperature, 1.0));
  growth.compressibility = 1;
  growth.gathered = {};
  growth.relaxed_at = growth.totals.collisions + 20 * static_cast<std::int64_t>(state.size());
}

bool has_ended(const GrowthProgress& growth, const State& state) {
  return growth.until_full <= 0 || state.epoch_start >= growth.end_time ||
         growth.compressibility >= growth.last_compressibility;
}

std::optional<std::string> reason_to_give_up(const GrowthProgress& growth, const State& state) {
  const bool too_large = growth.until_too_large <= 0;
  if (!too_large && (growth.rate < 0 || growth.compressibility < 1000)) return std::nullopt;

  // Near jamming, Z = d / (1 - fraction / jamming fraction). The margin allows for rearrangements.
  const double fraction = packing_fraction_of(state);
  const double room = fraction * state.box.dimensions / growth.compressibility;
  const bool hopeless =
      growth.last_fraction && growth.last_compressibility == never && *growth.last_fraction > fraction + 50 * room;
  if (!too_large && !hopeless && growth.compressibility < 2 * highest_compressibility) return std::nullopt;
  const bool is_out_of_range = state.epoch.bands && room_for_ranges(state) < 1 + overlap_tolerance;
  const char* const excess =
      is_out_of_range ? "made a range as long as half the box" : "made a ball as wide as the box";
  return fmt::format("growth {} at a packing fraction of {:.4f}{}, at t = {:.6g}", too_large ? excess : "jammed",
                     fraction, growth.last_fraction ? fmt::format(", short of {:.6g}", *growth.last_fraction) : "",
                     state.epoch_start);
}

}  // namespace

GrowthProgress& start_growth(State& state, const Growth& growth, double temperature) {
  const std::optional<double> last_fraction = fraction_after(growth, packing_fraction_of(state), state.box.dimensions);
  return state.growth.emplace(GrowthProgress{
      .rate = growth.rate,
      .end_time = state.time + growth.duration.value_or(never),
      .last_fraction = last_fraction,
      .last_compressibility = growth.compressibility.value_or(never),
      .held_temperature = temperature,
      .ends_at_fraction = growth.packing_fraction && growth.packing_fraction == last_fraction,
      .totals = read_totals(state),
      .impulse = boundary_impulse(state.tally),
      .start_temperature = temperature,
      // The first epoch is very short, because the start may be nearly jammed and nothing has been measured yet.
      .next_length = 0x1p-28 * change_each_epoch / std::abs(growth.rate),
      .may_ease = state.defaults != Defaults::of_format_1});
}

double plan_growth(State& state, Workers& workers) {
  GrowthProgress& growth = *state.growth;
  const double longest = std::min(growth.next_length, change_each_epoch / std::abs(growth.rate));
  if (growth.ends_at_fraction) growth.until_full = time_to_fill(*growth.last_fraction, longest, state, workers);
  if (growth.rate > 0) {
    Box box = state.box;
    box.size = state.epoch.size;
    for (int wall = 0; wall < wall_count; ++wall)
      box.size[axis_of(wall)] -= inward_sign(wall) * state.epoch.walls[wall].rest;
    const double room = narrowest_gap(box, state.conditions) * (1 + overlap_tolerance / 4);
    const double factor =
        std::min(room / (2 * state.scales.largest_radius), state.epoch.bands ? room_for_ranges(state) : never);
    growth.until_too_large = std::max((factor - 1) / growth.rate, 0.0);
  }
  return std::min({longest, growth.until_full, growth.until_too_large});
}

GrowthReview review_growth(State& state, double length, double temperature, Workers& workers) {
  GrowthProgress& growth = *state.growth;
  measure_epoch(growth, state, length, temperature);
  const Thermostat& thermostat = state.conditions.thermostat;
  if (thermostat.kind != Thermostat::Kind::none) growth.held_temperature = thermostat.temperature;
  ease_if_too_fast(growth, state, temperature, workers);

  const bool is_done = has_ended(growth, state);
  GrowthReview review{growth.held_temperature, is_done ? std::nullopt : reason_to_give_up(growth, state)};
  if (is_done || review.fault) {
    state.final_compressibility = growth.compressibility != 1 ? std::optional(growth.compressibility) : std::nullopt;
    state.growth.reset();
  } else {
    review.temperature = growth.start_temperature = next_temperature(growth, state, temperature, workers);
  }
  return review;
}

double growth_time(double from, double to, double rate, int dimensions) {
  return (portable_root(to / from, dimensions) - 1) / rate;
}

std::optional<double> fraction_after(const Growth& growth, double packing_fraction, int dimensions) {
  if (!growth.duration) return growth.packing_fraction;
  const double scale = 1 + growth.rate * *growth.duration;
  const bool fraction_comes_first = growth.packing_fraction && growth_time(packing_fraction, *growth.packing_fraction,
                                                                           growth.rate, dimensions) <= *growth.duration;
  return fraction_comes_first ? *growth.packing_fraction
                              : packing_fraction * scale * scale * (dimensions == 2 ? 1 : scale);
}

std::optional<std::string> growth_fault(const Growth& growth, std::optional<double> packing_fraction, int dimensions) {
  const auto& [rate, duration, fraction, compressibility] = growth;
  constexpr double least_scale = 1e-6;
  if (!(std::abs(rate) >= 1e-30 && std::abs(rate) <= 1e30)) {
    return fmt::format("has the growth rate {}; use one of 1e-30 to 1e+30 in size", rate);
  }
  if (!duration && !fraction && !compressibility)
    return "has no end; give a duration, a packing fraction or a compressibility";
  if (duration && !(*duration >= 0 && *duration < never))
    return fmt::format("lasts {}; use a finite time from 0 up", *duration);
  if (compressibility && !(*compressibility > 1 && *compressibility <= highest_compressibility && rate > 0)) {
    return fmt::format("ends at the compressibility {}; use one above 1, up to {:g}, and a positive growth rate",
                       *compressibility, highest_compressibility);
  }
  if (!fraction) {
    if (!duration || 1 + rate * *duration >= least_scale) return std::nullopt;
    return fmt::format("would shrink the radii to nothing, at t = {:.6g}; use a shorter duration or a slower rate",
                       -1 / rate);
  }
  if (!(*fraction > 0 && *fraction < never))
    return fmt::format("ends at the packing fraction {}; use one above 0", *fraction);
  if (!packing_fraction) return std::nullopt;
  const double change = growth_time(*packing_fraction, *fraction, 1, dimensions);
  if (1 + change < least_scale)
    return fmt::format("would shrink the radii by more than {:g}; use a higher packing fraction", 1 / least_scale);
  if (std::abs(change) < 1e-12 || (change > 0) == (rate > 0)) return std::nullopt;
  return fmt::format("begins at the packing fraction {:.6g}, and would never reach {}; use a {} growth rate",
                     *packing_fraction, *fraction, change > 0 ? "positive" : "negative");
}

}  // namespace carom
