#include "particles/state/solo_events.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "collide/heat_bath.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/sleeper.hpp"
#include "collide/wall.hpp"

namespace carom {
namespace {

double spin_energy(const CollidingBall& ball, double time, const EpochParameters& epoch) {
  const double rim = ball.flight.radius * epoch.scale(time) * epoch.pace(time);
  return epoch.inertia_of(ball.species) * ball.mass * squared_norm(spin_of(ball, epoch) * rim) / 2;
}

bool absorbs(Partner code, const EpochParameters& epoch) {
  if (code <= kick_code) return code < kick_code && epoch.walls[wall_of(code)].absorbs;
  return epoch.roles && epoch.roles->of(epoch.obstacles->surfaces()[surface_of(code)].obstacle).absorbs;
}

/// The wall or the obstacle takes all the ball's momentum and energy.
[[gnu::noinline]] void absorb(const CollidingBall& ball, Index id, const Prediction& event,
                              const EpochParameters& epoch, Tally& tally, int sign) {
  Flight& flight = ball.flight;
  const auto [time, code] = event;
  move_to(flight, time, epoch);
  EventRecord record = EventRecord::into(flight, {ball.side, epoch.pair_rule->side_values}, id, code, epoch);
  record.is_absorption = true;
  tally.absorptions.emplace_back(record, sign);
  tally.absorbed += sign;

  const Vec3 momentum = flight.velocity * (ball.mass * epoch.pace(time));
  if (code < kick_code) {
    const int wall = wall_of(code);
    tally.add(Rebound{-inward_sign(wall) * momentum[axis_of(wall)]}, tally.wall_impulse[wall], sign);
    if (epoch.has_spin()) tally.wall_heat[wall].add(-sign * spin_energy(ball, time, epoch));
  } else {
    tally.add(Rebound{}, tally.obstacle_impulse, sign);
    if (gauged_obstacles(epoch) > 0)
      tally.add_to_obstacle(epoch.obstacles->surfaces()[surface_of(code)].obstacle, momentum * sign, epoch.dimensions);
  }
  const auto [heat, power] =
      scalar::energy_change(flight.velocity - epoch.flow_at(flight.position), Vec3{}, ball.mass * sign, epoch);
  tally.add_change(time, heat, power, code, epoch);
  tally.energy.add_waking(time, -ball.mass * sign * squared_norm(epoch.gravity));
  flight.velocity.fill(std::numeric_limits<double>::quiet_NaN());
}

/// The ball leaves a thermal obstacle as it would a thermal wall.
Rebound emit(const CollidingBall& ball, Index id, const Surface& surface, double temperature, double time,
             const Vec3& shift, const EpochParameters& epoch) {
  Flight& flight = ball.flight;
  move_to(flight, time, epoch);
  const Vec3 offset = surface.offset_of(flight.position, shift, epoch);
  const Vec3 normal = surface.outward(offset);
  const Vec3 drawn = draw_emission(id, time, temperature / ball.mass, normal, epoch);
  const double leaving = dot(drawn, normal);
  const double pressing = surface.pressing(offset, drawn, flight.radius * epoch.scale(time), epoch);
  const double lift = scalar::with_hop(leaving, pressing, epoch) - leaving + flight.radius * epoch.growth;
  const Vec3 before = std::exchange(flight.velocity, drawn + normal * lift);
  surface.see_off(flight, shift, epoch);
  return {ball.mass * dot(flight.velocity - before, normal) * epoch.pace(time)};
}

[[gnu::always_inline]] inline void carry_out(const CollidingBall& ball, Index id, const Prediction& event,
                                             const Vec3& shift, const EpochParameters& epoch, Tally& tally, int sign) {
  Flight& flight = ball.flight;
  const double mass = ball.mass;
  const auto [time, code] = event;
  const Vec3 before = velocity_at(flight, time, epoch);
  if (epoch.fluxes != Fluxes::none) tally.fluxes.add_flight(flight, mass * sign, time, epoch);
  if (epoch.has_sinks && absorbs(code, epoch)) {
    absorb(ball, id, event, epoch, tally, sign);
    return;
  }
  if (code == kick_code) {
    kick(flight, mass, id, time, epoch);
    tally.kicks += sign;
  } else if (code < kick_code) {
    const int wall = wall_of(code);
    if (epoch.has_spin()) tally.wall_heat[wall].add(-sign * spin_energy(ball, time, epoch));
    tally.add(bounce(ball, id, wall, time, epoch), tally.wall_impulse[wall], sign);
    if (epoch.has_spin()) tally.wall_heat[wall].add(sign * spin_energy(ball, time, epoch));
  } else {
    const Surface& surface = epoch.obstacles->surfaces()[surface_of(code)];
    const ContactLaw<double>* const law = epoch.materials ? &epoch.materials->of_obstacle(surface.obstacle) : nullptr;
    const double temperature = epoch.roles ? epoch.roles->of(surface.obstacle).temperature : 0;
    tally.add(temperature > 0 ? emit(ball, id, surface, temperature, time, shift, epoch)
                              : surface.bounce(ball, law, time, shift, epoch),
              tally.obstacle_impulse, sign);
    if (gauged_obstacles(epoch) > 0) {
      tally.add_to_obstacle(surface.obstacle, (before - flight.velocity) * (mass * sign * epoch.pace(time)),
                            epoch.dimensions);
    }
  }
  if (epoch.has_sleepers) flight.velocity = scalar::kept_awake(flight.velocity, epoch);
  if (!epoch.energy_varies) return;
  const Vec3 flow = epoch.flow_at(flight.position);
  const auto [heat, power] = scalar::energy_change(before - flow, flight.velocity - flow, mass * sign, epoch);
  tally.add_change(time, heat, power, code, epoch);
}

}  // namespace

Prediction first_solo_event(const Flight& flight, Index id, std::int32_t species, double from, double until,
                            const EpochParameters& epoch) {
  if (is_asleep(flight, epoch) || is_absorbed(flight)) return {never, look_again};
  // The kinds of event are tried in the order of their ranks, which settles ties.
  const WallHit wall = first_wall_hit(flight, epoch);
  Prediction first{wall.time, wall_code(wall.wall)};
  if (epoch.kick_rate > 0) {
    if (const double time = kick_time(flight, id, epoch); time < first.time) first = {time, kick_code};
  }
  if (epoch.obstacles) {
    const SurfaceHit hit = epoch.obstacles->first_hit(flight, species, from, std::min(until, first.time), epoch);
    // Beyond `until`, an earlier hit may not have been seen.
    if (hit.time < first.time && hit.time <= until) first = {hit.time, surface_code(hit.surface)};
  }
  return first;
}

void apply_solo_event(const CollidingBall& ball, Index id, const Prediction& event, const EpochParameters& epoch,
                      Tally& tally, int sign) {
  const bool has_images = event.partner >= first_surface_code && epoch.period != Vec3{};
  const Vec3 shift =
      has_images ? epoch.obstacles->first_hit(ball.flight, ball.species, event.time, event.time, epoch).shift : Vec3{};
  carry_out(ball, id, event, shift, epoch, tally, sign);
}

void apply_solo_event(const CollidingBall& ball, Index id, const Prediction& event, const Vec3& shift,
                      const EpochParameters& epoch, Tally& tally, int sign) {
  carry_out(ball, id, event, shift, epoch, tally, sign);
}

}  // namespace carom
