#include "particles/protocol/pistons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collide/wall.hpp"
#include "numerics/portable_math.hpp"
#include "particles/measure/sums.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

using Piston = PistonState::Piston;

/// A gain of 1 would match the impedance of the gas, and absorb sound. The wall would then come in as a shock.
constexpr double highest_gain = 0.5;

/// So many collisions take about as long as sound needs to cross a few hundred balls, and put dozens of hits on a wall.
double collisions_between_reviews(const State& state) { return 8 * static_cast<double>(state.size()) + 256; }

double shear_virial_so_far(const State& state) { return state.tally.virial[off_diagonal[0]].value(); }

void note_totals(State& state) {
  PistonState& pistons = state.pistons;
  pistons.reviewed_at = state.epoch_start;
  pistons.collisions = state.tally.impacts();
  pistons.shear_virial = shear_virial_so_far(state);
  pistons.obstacle_impulse = state.tally.obstacle_impulse.value();
  for (int wall = 0; wall < wall_count; ++wall) pistons.walls[wall].impulse = state.tally.wall_impulse[wall].value();
  pistons.limit = pistons.collisions + 16 * static_cast<std::int64_t>(collisions_between_reviews(state));
}

/// How fast the set velocities of the two walls on an axis bring them together.
double closing_speed(const State& state, int axis) {
  return state.conditions.walls[2 * axis].velocity[axis] - state.conditions.walls[2 * axis + 1].velocity[axis];
}

/// By how much the walls on an axis can come closer before they pinch the largest ball.
double room_to_close(const State& state, int axis) {
  const auto& walls = state.epoch.walls;
  return state.epoch.size[axis] + (walls[2 * axis + 1].rest - walls[2 * axis].rest) -
         std::abs(walls[2 * axis].amplitude) - std::abs(walls[2 * axis + 1].amplitude) -
         2 * state.scales.largest_radius;
}

/// The longest time between two reviews in which no wall of a set velocity gets far, or reaches the opposite one.
double longest_interval(const State& state) {
  double longest = never;
  for (int wall = 0; wall < 2 * state.box.dimensions; ++wall) {
    const int axis = axis_of(wall);
    longest = std::min(longest, state.epoch.size[axis] / (32 * std::abs(state.conditions.walls[wall].velocity[axis])));
    if (closing_speed(state, axis) > 0)
      longest = std::min(longest, std::max(room_to_close(state, axis), 0.0) / (2 * closing_speed(state, axis)));
  }
  return longest;
}

/// What the walls and the balls have done since the last review.
class Review {
 public:
  Review(State& state, Workers& workers)
      : state_(state),
        workers_(workers),
        sums_(sum_particles(state, workers)),
        duration_(state.epoch_start - state.pistons.reviewed_at),
        collisions_(static_cast<double>(state.tally.impacts() - state.pistons.collisions)),
        volume_(volume_of(state.epoch.size, state.box.dimensions) * state.epoch.open_share),
        heat_(static_cast<double>(state.size()) * sums_.temperature.value_or(0)) {}

  /// Near a jam, the interval shortens so that a wall covers only a part of the way that is left.
  [[nodiscard]] double next_interval() const {
    const double each = duration_ / std::max(collisions_, 1.0);
    const double wanted = collisions_between_reviews(state_);
    double interval = std::min(2 * state_.pistons.interval, 1.5 * each * wanted);
    for (int wall = 0; wall < 2 * state_.box.dimensions; ++wall) {
      const int axis = axis_of(wall);
      if (const double pressure = state_.conditions.walls[wall].pressure; pressure > 0 && sums_.mass > 0)
        interval = std::min(interval, 64 * state_.epoch.size[axis] * std::sqrt(sums_.mass / (pressure * volume_)));
      if (closing_speed(state_, axis) <= 0) continue;
      const double to_jam = state_.epoch.size[axis] / (squeeze_along(axis) * closing_speed(state_, axis));
      interval = std::min(interval, std::max(to_jam / 2, each * wanted / 64));
    }
    return floor_power_of_two(std::min({interval, longest_interval(state_), 1e30}));
  }

  /// Sets the speed at which a wall under pressure gives way during the next `interval`. That speed is proportional to
  /// the excess of impulse since the last review, plus a little of all the excess so far. So once the wall has found
  /// its place, its mean pressure is the set one.
  void steer(int wall, double interval) {
    Piston& piston = state_.pistons.walls[wall];
    const int axis = axis_of(wall);
    const double width = state_.epoch.size[axis];
    const double wanted = state_.conditions.walls[wall].pressure;
    const double measured = impulse_on(wall) / (area_across(axis) * duration_);
    piston.recent_pressure += (measured - piston.recent_pressure) / 4;
    const double scale = std::max(wanted, piston.recent_pressure / 2);

    // The bulk modulus is about this many times the pressure, in a gas and near jamming alike.
    const double stiffness = 1 + (heat_ > 0 ? piston.recent_pressure * volume_ / heat_ : 0);
    const double matched = sums_.mass > 0 ? std::sqrt(scale * volume_ / (sums_.mass * stiffness)) : 0;
    // A cold bed is stiff, but may yet give way far by rearranging. A gain that is high for a gas finds that out.
    piston.gain = std::min(piston.gain, highest_gain * std::clamp(stiffness / 100, 1.0, 64.0));
    const double mobility = piston.gain * std::min(matched, width / (4 * stiffness * interval));
    // An error of the pressure decays in so many reviews.
    const double relax = std::min(width / (stiffness * mobility * interval), 1e6);

    const double excess = (measured - wanted) * duration_;
    const double memory = std::max(8 * relax, 64.0) * interval;
    // On its way from far off, the wall would only gather a reason to overshoot.
    if (piston.has_arrived)
      piston.excess = std::clamp(piston.excess + excess, -wanted * memory / 2, wanted * memory / 2);
    piston.has_arrived = piston.has_arrived || (piston.readings > 8 && (measured - wanted) * piston.errors < 0 &&
                                                std::abs(piston.recent_pressure / wanted - 1) < 0.1);
    adapt_gain(piston, measured / wanted - 1, relax);

    const double unit = scale * interval;
    piston.surplus = std::clamp(piston.surplus + excess + piston.excess * interval / memory, -4 * unit, 16 * unit);
    const double answer = std::clamp(piston.surplus / unit, -2.0, 4.0);
    piston.surplus -= answer * unit;
    piston.speed = std::max(answer * mobility, -std::max(room_to_close(state_, axis), 0.0) / (8 * interval));
  }

  [[nodiscard]] std::optional<std::string> crushing_along(int axis) const {
    if (closing_speed(state_, axis) <= 0 || !is_hopeless(axis)) return std::nullopt;
    const int wall = 2 * axis + (state_.conditions.walls[2 * axis + 1].velocity[axis] < 0 ? 1 : 0);
    Bounds bounds = bounds_now(state_);
    return fmt::format(
        "the wall {} would crush the balls. It has got to {} = {:.6g} at t = {:.6g}, where the walls are {:.6g} apart "
        "and the packing fraction is {:.4f}; stop it earlier, or give it a `pressure` in the place of its velocity",
        wall_name(wall), axis_names[axis], place_of_wall(wall, bounds), state_.epoch_start, bounds.size()[axis],
        packing_fraction_of(state_, workers_));
  }

  /// The shear stress over the ideal gas's pressure is about the reciprocal of the strain that is left until a jam.
  [[nodiscard]] std::optional<std::string> jamming_by_shear() const {
    const double stress = std::abs(shear_virial_so_far(state_) - state_.pistons.shear_virial) / duration_;
    if (state_.epoch.shear_rate == 0 || collisions_ < 64 || !(stress > 1e5 * heat_)) return std::nullopt;
    return fmt::format(
        "shear has jammed the balls at t = {:.6g}, at a packing fraction of {:.4f}: they form a chain that can be "
        "strained no "
        "further. Use a lower packing fraction, less friction, or a larger box",
        state_.epoch_start, packing_fraction_of(state_, workers_));
  }

 private:
  [[nodiscard]] double impulse_on(int wall) const {
    return state_.tally.wall_impulse[wall].value() - state_.pistons.walls[wall].impulse;
  }

  [[nodiscard]] double area_across(int axis) const {
    return volume_of(state_.epoch.size, state_.box.dimensions) / state_.epoch.size[axis] * state_.epoch.open_area[axis];
  }

  /// The compressibility Z of the force that passes from one wall to the other, or to obstacles. It diverges at a jam,
  /// but not from the weight of a bed, nor in a plug that a fast wall sweeps before it.
  [[nodiscard]] double squeeze_along(int axis) const {
    if (collisions_ < 64 || !(heat_ > 0)) return 0;
    const auto [less, more] = std::minmax({impulse_on(2 * axis), impulse_on(2 * axis + 1)});
    const double on_obstacles = state_.tally.obstacle_impulse.value() - state_.pistons.obstacle_impulse;
    const double of_piston = std::max(state_.epoch.walls[2 * axis].speed > 0 ? impulse_on(2 * axis) : 0,
                                      state_.epoch.walls[2 * axis + 1].speed < 0 ? impulse_on(2 * axis + 1) : 0);
    return std::min({less + on_obstacles, more, of_piston}) / duration_ * state_.epoch.size[axis] / heat_;
  }

  /// The last bit of the way to a jam costs the most collisions. So the run is given up the sooner, the more certain it
  /// is that the wall cannot get to where it is to be at the planned end.
  [[nodiscard]] bool is_hopeless(int axis) const {
    const double travel = closing_speed(state_, axis) * std::max(state_.planned_end - state_.epoch_start, 0.0);
    const double room = room_to_close(state_, axis);
    const double diameter = 2 * state_.scales.largest_radius;
    if (room < (travel >= room ? 0.01 : overlap_tolerance) * diameter) return true;

    const double squeeze = squeeze_along(axis);
    if (squeeze < 100) return false;
    // Balls that can escape may yet make room.
    if (has_sinks(state_.conditions)) return squeeze > 1e4;
    const int dimensions = state_.box.dimensions;
    const double width = state_.epoch.size[axis];
    double densest = state_.scales.smallest_radius == state_.scales.largest_radius ? densest_packing(dimensions) : 1;
    if (!state_.epoch.contacts.is_additive()) densest = never;
    if (travel >= room || packing_fraction_of(state_, workers_) * width > densest * (width - travel)) return true;
    // Near jamming, a share of d / Z of the width is left. The margin allows for rearrangements.
    return squeeze > 1e10 || (squeeze > 1000 && travel > 50 * dimensions * width / squeeze);
  }

  /// The noise of the hits makes the wall jitter, which stirs the gas. So the gain is high only while the error of the
  /// pressure stands out from that noise. Each gain lasts a few of the times, counted in reviews, in which it lets an
  /// error `relax`, so that a lower one does not inherit more than noise.
  void adapt_gain(Piston& piston, double error, double relax) const {
    piston.errors += error;
    piston.squared_errors += error * error;
    if (++piston.readings < std::max(3 * relax, 16.0)) return;
    const bool forgets_stirring = state_.epoch.is_inelastic() || has_bath(state_.conditions) ||
                                  state_.conditions.thermostat.kind != Thermostat::Kind::none;
    const bool stands_out = piston.errors * piston.errors > 9 * piston.squared_errors;
    // Each step down leaves about the energy of one ball in the gas, so a gas that keeps it gets fewer, larger steps.
    const double lower =
        std::max(piston.gain / (forgets_stirring ? 2 : 4), highest_gain / (forgets_stirring ? 4 : 256));
    piston.gain = stands_out ? 4 * piston.gain : lower;
    piston.errors = piston.squared_errors = 0;
    piston.readings = 0;
  }

  State& state_;
  Workers& workers_;
  Sums sums_;
  double duration_;
  double collisions_;
  double volume_;
  /// The number of particles times their temperature.
  double heat_;
};

}  // namespace

double plan_pistons(State& state) {
  if (!has_travelling_walls(state.conditions) && state.conditions.shear_rate == 0) return never;
  PistonState& pistons = state.pistons;
  if (pistons.interval == 0) {
    double first = state.scales.free_time;
    const double mass = state.size() > 0 ? state.masses.front() : 1;
    for (const Wall& wall : state.conditions.walls) {
      // In this time, the pressure would push a ball by its own size.
      const double force = wall.pressure * ball_volume(state.scales.mean_radius, state.box.dimensions);
      if (force > 0) first = std::min(first, state.scales.mean_radius * std::sqrt(mass / force));
    }
    // Walls that begin with no room at all are reviewed at once.
    pistons.interval = floor_power_of_two(std::max(std::min({first / 8, longest_interval(state), 1e30}), 1e-200));
    for (Piston& piston : pistons.walls) piston.gain = highest_gain;
    note_totals(state);
  }
  return std::max(pistons.reviewed_at + pistons.interval, next_instant(pistons.reviewed_at));
}

std::optional<std::string> review_pistons(State& state, Workers& workers) {
  PistonState& pistons = state.pistons;
  if (pistons.interval == 0 || (state.epoch_start < plan_pistons(state) && state.tally.impacts() < pistons.limit))
    return std::nullopt;
  std::optional<std::string> fault;
  // The limit can be reached within the rounding of the run's clock, which leaves nothing to measure.
  if (state.epoch_start > pistons.reviewed_at) {
    Review review(state, workers);
    fault = review.jamming_by_shear();
    for (int axis = 0; axis < state.box.dimensions && !fault; ++axis) fault = review.crushing_along(axis);
    pistons.interval = std::max(review.next_interval(), 1e-200);
    for (int wall = 0; wall < wall_count; ++wall) {
      if (state.conditions.walls[wall].pressure > 0) review.steer(wall, pistons.interval);
    }
  }
  note_totals(state);
  return fault;
}

}  // namespace carom
