#include "particles/protocol/epochs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "collide/drag_clock.hpp"
#include "collide/heat_bath.hpp"
#include "collide/material_table.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/wall.hpp"
#include "numerics/portable_math.hpp"
#include "particles/measure/flux_totals.hpp"
#include "particles/measure/sums.hpp"
#include "particles/protocol/capture.hpp"
#include "particles/protocol/growth.hpp"
#include "particles/protocol/guard_control.hpp"
#include "particles/protocol/pistons.hpp"
#include "particles/protocol/shear.hpp"
#include "particles/protocol/sleep.hpp"
#include "particles/protocol/swaps.hpp"
#include "particles/protocol/turnover.hpp"
#include "particles/protocol/wall_changes.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Under gravity, an elastic ball at rest hops for this long, about 10^-7 diameters high. The hop must stay far slower
/// than the balls where gravity is weak. Under the defaults of format 1, this is the collapse guard's time too.
double usual_hop_time(const State& state) {
  const double diameter = 2 * state.scales.smallest_radius;
  const double crossing = state.start_speed > 0 ? diameter / state.start_speed : never;
  if (state.epoch.has_gravity) return std::min(1e-3 * std::sqrt(diameter / state.epoch.gravity_size), 1e-2 * crossing);
  return 1e-4 * (crossing < never ? crossing : diameter);
}

/// Sets the collapse guard for the epoch that begins, and returns how long it may last before the guard is out of date.
double update_guard(State& state, Workers& workers) {
  EpochParameters& epoch = state.epoch;
  const Collisions& given = state.conditions.collisions;
  if (state.start_speed == 0 && !epoch.has_gravity) state.start_speed = state.scales.rms_speed;
  epoch.collapse_time =
      given.collapse_time.value_or(state.defaults == Defaults::of_format_1 ? usual_hop_time(state) : 0);
  epoch.hop_time = epoch.collapse_time > 0 || epoch.is_inelastic() ? epoch.collapse_time : usual_hop_time(state);
  epoch.elastic_speed = 0;
  if (!epoch.is_inelastic() || given.collapse_time || epoch.collapse_time > 0 || state.size() == 0) return never;

  const GuardPlan plan = given.elastic_speed ? GuardPlan{*given.elastic_speed, never} : plan_guard(state, workers);
  epoch.elastic_speed = plan.elastic_speed;
  return plan.longest;
}

/// Chooses the cheapest rule that the conditions allow. Spin lasts, so its rule is never given up.
void choose_pair_rule(State& state) {
  const EpochParameters& epoch = state.epoch;
  if (epoch.pair_rule != &smooth_rule && epoch.pair_rule != &grain_rule) return;
  const PairRule* rule = &smooth_rule;
  if (epoch.materials && (!epoch.materials->pairs_are_plain() || state.conditions.drag > 0)) rule = &grain_rule;
  if (epoch.materials && is_rough(state.conditions)) rule = &rough_grain_rule;
  if (rule != epoch.pair_rule) set_pair_rule(state, *rule);
}

/// Drag has nothing to slow once all has stopped for good, and its epochs would go on for ever. Growth holds the
/// temperature, which would undo the drag.
double drag_of_epoch(const State& state) {
  if (state.conditions.drag == 0 || state.growth) return 0;
  const bool is_stopped = state.epoch.kick_rate == 0 && !has_moving_walls(state.epoch) &&
                          std::ranges::all_of(state.flights, scalar::is_still<Flight>) &&
                          std::ranges::all_of(state.side.values, [](double value) { return value == 0; });
  return is_stopped ? 0 : state.conditions.drag;
}

void apply_conditions(State& state) {
  EpochParameters& epoch = state.epoch;
  epoch.restitution = state.conditions.collisions.restitution;
  epoch.wall_restitution = state.conditions.collisions.wall_restitution;
  const Thermostat& thermostat = state.conditions.thermostat;
  derive_from_conditions(state);
  choose_pair_rule(state);
  epoch.kick_rate = kick_rate_of(thermostat);
  epoch.kick_temperature = thermostat.temperature;
}

/// Makes a ball's flight and spin hold their true values again, at the end of an epoch with drag. What has become so
/// slow that its square would soon underflow stops.
void slow_down(const CollidingBall& ball, double pace, const EpochParameters& epoch) {
  constexpr double slowest = 1e-60;
  const auto slowed = [&](const Vec3& vector) {
    return squared_norm(vector) < slowest * slowest ? Vec3{} : vector * pace;
  };
  ball.flight.velocity = slowed(ball.flight.velocity);
  if (epoch.has_spin()) std::ranges::copy(slowed(spin_of(ball, epoch)), ball.side);
}

/// Sets the epoch's horizon and its end. `longest` is a length of real time, and `due` a time at which it must end.
void set_length(State& state, double longest, double due) {
  EpochParameters& epoch = state.epoch;
  // This keeps the pace above a third, so that the slowed clock stays as accurate as the real one.
  if (epoch.drag > 0) longest = std::min(longest, floor_power_of_two(1 / epoch.drag));
  state.epoch_end = state.epoch_start + longest;
  if (due < state.epoch_end) {
    longest = std::max(due - state.epoch_start, 0.0);
    state.epoch_end = std::max(due, state.epoch_start);
  }
  epoch.horizon = clock_time(longest, epoch.drag);
}

double next_rescaling(const State& state) {
  const Thermostat& thermostat = state.conditions.thermostat;
  if (thermostat.kind != Thermostat::Kind::rescale) return never;
  return state.thermostat_start + static_cast<double>(state.rescalings) / thermostat.rate;
}

StallWatch watch_for(const State& state, double accurate_length) {
  // While radii grow, an epoch is planned for at most sixteen collisions a particle, so its length gives the scale.
  if (state.growth && state.epoch.horizon > 0) return {state.epoch.horizon * 0x1p-8, 4'000'000, state.size()};
  // Rounding turns an inelastic collapse into flights of about 10^-8 diameters, so the clock creeps on and never quite
  // stops. The watch needs a longer tick to notice that.
  if (state.epoch.may_collapse()) return {accurate_length * 0x1p-12, 1'000'000, state.size()};
  // An inelastic row of n touching balls that is struck at one end makes up to 12 n collisions a ball in no time, and
  // about 10^4 if it is long.
  const double row = longest_side(state.epoch.size, state.epoch.dimensions) / (2 * state.scales.smallest_radius);
  const auto each = static_cast<std::int64_t>(state.epoch.elastic_speed > 0 ? 100 * std::min(row, 500.0) : 0);
  // In this tick, the fastest particle moves about 10^-4 of the smallest diameter. The limit admits Galperin's billiard
  // up to a mass ratio of 10^12, and dense packings up to a compressibility near 10^7.
  return {accurate_length * 0x1p-24, 4'000'000 + each * std::ssize(state), state.size()};
}

/// The events that go on counting towards a stall in the next epoch. The collapse guard ends an epoch after a few
/// thousand, so a row with no room at all would never reach the limit. A wedged ball can need far more events than the
/// limit, and still get through. So they count on only if the epoch was too short to change any position.
std::int64_t events_at_a_standstill(const State& state) {
  const bool has_moved = state.now * state.scales.top_speed > 0x1p-60 * state.scales.smallest_radius;
  return has_moved ? 0 : state.stall_watch.events();
}

void rescale_to(double temperature, State& state, const Sums& sums, Workers& workers) {
  if (!(sums.temperature > 0)) return;
  const double factor = std::sqrt(temperature / *sums.temperature);
  workers.for_each(state.size(), [&](std::size_t place) {
    Vec3& velocity = state.flights[place].velocity;
    const Vec3 mean = sums.drift + state.epoch.flow_at(state.flights[place].position);
    velocity = mean + (velocity - mean) * factor;
  });
}

}  // namespace

State make_state(const ParticleSystem& system, Defaults defaults, const std::array<WallState, wall_count>& walls) {
  State state;
  state.defaults = defaults;
  state.box = system.box;
  state.conditions = system.conditions;
  state.epoch = epoch_in(geometry_of(system), system.box.gravity);
  state.epoch.seed = system.seed;
  state.epoch.walls = walls;
  state.epoch.inertia = system.inertia;
  state.bonds = system.bonds;
  state.tally.obstacle_momentum.resize(gauged_obstacles(state.epoch));
  state.has_scatterers = has_scatterers(system.obstacles, system.box);
  const std::size_t count = system.particles.size();
  state.flights.resize(count);
  state.places.resize(count);
  state.masses.resize(count);
  state.species.resize(count);
  state.images.resize(count);
  double squared_speeds = 0;
  for (std::size_t id = 0; id < count; ++id) {
    const Particle& particle = system.particles[id];
    state.places[id] = static_cast<Index>(id);
    state.flight(id) = {particle.position, particle.velocity, 0, particle.radius};
    state.masses[id] = particle.mass;
    state.species[id] = particle.species;
    state.images[id] = particle.image;
    wrap_into_box(state.flight(id).position, state.images[id], state.epoch);
    squared_speeds += squared_norm(particle.velocity);
  }
  state.start_speed = count > 0 ? std::sqrt(squared_speeds / static_cast<double>(count)) : 0;
  set_spins(state, system.angular_velocities);
  OneThread thread;
  begin_epoch(state, thread);
  lift_resting_balls(state);
  return state;
}

void end_epoch(State& state, Workers& workers) {
  EpochParameters& epoch = state.epoch;
  if (epoch.fluxes != Fluxes::none) tally_open_flights(state, workers);
  state.room.add(state.now, epoch);
  workers.for_blocks(state.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    for_ids(state, begin, end, [&](std::size_t id) {
      Flight& flight = state.flight(id);
      if (is_absorbed(flight)) return;
      if (!state.flow_paths.empty()) state.flow_paths[id] = {carried_by_flow(state, id), unwrapped_height(state, id)};
      const bool is_awake = epoch.has_sleepers && !is_asleep(flight, epoch);
      move_to(flight, state.now, epoch);
      if (is_awake) flight.velocity = scalar::kept_awake(flight.velocity, epoch);
      if (epoch.drag > 0) slow_down(state.ball(static_cast<Index>(id)), epoch.pace(state.now), epoch);
      flight.time = 0;
      flight.radius *= epoch.scale(state.now);
      wrap_into_box(flight.position, flight.velocity, state.images[id], state.now, epoch);
    });
  });
  state.box.tilt = epoch.tilt = least_tilt_at(state.now, epoch);
  if (state.growth) state.growth->rate /= 1 + state.growth->rate * state.now;
  advance_walls(state);
  const double length = real_time(state.now, epoch.drag);
  state.epoch_start = state.now == epoch.horizon ? state.epoch_end : state.time;
  state.now = 0;
  state.tally.carry();
  state.tally.energy = {};
  state.tally.timed_pair_energy = {};
  ++epoch.number;
  remove_absorbed(state, length);
}

void begin_epoch(State& state, Workers& workers) {
  EpochParameters& epoch = state.epoch;
  epoch.set_gravity(state.box.gravity);
  epoch.growth = state.growth ? state.growth->rate : 0;
  const double for_walls = update_walls(state);
  apply_conditions(state);
  if (epoch.bands && state.captures.size() != state.size()) recapture(state, workers);
  if (epoch.bands) discount_moment_of_pairs(state, workers);
  update_open_volume(state);
  const double for_shear = plan_shear(state);
  state.scales = measure_scales(state, workers);
  epoch.drag = drag_of_epoch(state);
  note_what_is_conserved(state);
  const double for_guard = update_guard(state, workers);
  const SleepPlan sleep = review_sleep(state, workers);

  // At the epoch's end, one unit in the clock's last place moves the fastest particle 2e-13 of the smallest diameter.
  // A very dilute gas accepts more, or it would do little else than begin epochs.
  const Scales& scales = state.scales;
  const double distance = std::max(2048 * scales.smallest_radius, 64 * scales.spacing);
  double accurate_length = scales.top_speed > 0 ? floor_power_of_two(distance / scales.top_speed) : never;
  // No floor limits the speed that a ball gains along a periodic axis.
  if (epoch.has_periodic_gravity())
    accurate_length = std::min(accurate_length, floor_power_of_two(std::sqrt(distance / epoch.gravity_size)));
  const double for_growth = state.growth ? plan_growth(state, workers) : never;
  set_length(state,
             std::min({sleep.is_silent ? never : std::min(accurate_length, for_guard), for_walls, for_growth, for_shear,
                       plan_turnover(state)}),
             std::min({next_rescaling(state), state.growth ? state.growth->end_time : never, sleep.review_at,
                       plan_pistons(state), plan_swaps(state)}));

  epoch.reach = (epoch.bands ? reach_of_bands(state) : epoch.contacts.largest_factor()) *
                (epoch.growth > 0 ? epoch.scale(epoch.horizon) : 1);
  epoch.touching_images = images_within(2 * scales.largest_radius * epoch.reach, epoch);
  state.stall_watch = watch_for(state, accurate_length);
}

void lift_resting_balls(State& state) {
  const EpochParameters& epoch = state.epoch;
  if (!epoch.has_gravity) return;
  for (std::size_t id = 0; id < state.size(); ++id) {
    Flight& flight = state.flight(id);
    const double touching = overlap_tolerance * 2 * flight.radius;
    const auto lift = [&](const Vec3& normal) {
      const double hop = scalar::hop_speed(-dot(epoch.gravity, normal), epoch);
      const double leaving = dot(flight.velocity, normal);
      if (std::abs(leaving) < hop) flight.velocity = flight.velocity + normal * (hop - leaving);
    };
    for (int wall = 0; wall < wall_count; ++wall) {
      if (!epoch.walled[axis_of(wall)] || weight_on(wall, epoch) <= 0 || epoch.walls[wall].amplitude != 0 ||
          epoch.walls[wall].speed != 0 || gap_to_wall(flight, wall, epoch) > touching)
        continue;
      Vec3 normal{};
      normal[axis_of(wall)] = inward_sign(wall);
      lift(normal);
    }
    if (!epoch.obstacles) continue;
    epoch.obstacles->for_within(flight.position, flight.radius + touching, state.species[id], epoch,
                                [&](const Surface& surface, const Vec3& offset) { lift(surface.outward(offset)); });
  }
}

EpochTurn turn_epoch(State& state, Workers& workers) {
  const double length = state.now;
  const std::int64_t carried = events_at_a_standstill(state);
  end_epoch(state, workers);
  review_guard(state, length);
  std::optional<std::string> fault = review_pistons(state, workers);
  if (const auto temperature = swap_radii(state, workers))
    rescale_to(*temperature, state, sum_particles(state, workers), workers);
  if (state.growth || state.conditions.thermostat.kind == Thermostat::Kind::rescale) {
    const Sums sums = sum_particles(state, workers);
    const Thermostat& thermostat = state.conditions.thermostat;
    const bool is_due = next_rescaling(state) <= state.epoch_start;
    if (is_due) ++state.rescalings;
    if (state.growth) {
      GrowthReview review = review_growth(state, length, sums.temperature.value_or(0), workers);
      rescale_to(review.temperature, state, sums, workers);
      if (review.fault) fault = *review.fault + "; end it earlier, or by a compressibility, or try a lower rate";
      state.sleep.disturb(state.epoch_start);
    } else if (is_due) {
      rescale_to(thermostat.temperature, state, sums, workers);
    }
  }
  Insertions insertions = insert_balls(state);
  begin_epoch(state, workers);
  state.stall_watch.count(0, carried);
  return {std::move(insertions.arrivals), fault ? fault : insertions.fault};
}

}  // namespace carom
