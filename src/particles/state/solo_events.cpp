#include "particles/state/solo_events.hpp"

#include <algorithm>

#include "collide/heat_bath.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/sleeper.hpp"
#include "collide/wall.hpp"

namespace carom {
namespace {

Vec3 spin_of(const CollidingBall& ball, const EpochParameters& epoch) {
  return spin_in({ball.side, epoch.pair_rule->side_values}, epoch);
}

}  // namespace

Prediction first_solo_event(const Flight& flight, Index id, double from, double until, const EpochParameters& epoch) {
  if (is_asleep(flight, epoch)) return {never, look_again};
  // The kinds of event are tried in the order of their ranks, which settles ties.
  const WallHit wall = first_wall_hit(flight, epoch);
  Prediction first{wall.time, wall_code(wall.wall)};
  if (epoch.kick_rate > 0) {
    if (const double time = kick_time(flight, id, epoch); time < first.time) first = {time, kick_code};
  }
  if (epoch.obstacles) {
    const SurfaceHit hit = epoch.obstacles->first_hit(flight, from, std::min(until, first.time), epoch);
    // Beyond `until`, an earlier hit may not have been seen.
    if (hit.time < first.time && hit.time <= until) first = {hit.time, surface_code(hit.surface)};
  }
  return first;
}

void apply_solo_event(const CollidingBall& ball, Index id, const Prediction& event, const EpochParameters& epoch,
                      Tally& tally, int sign) {
  const bool has_images = event.partner >= first_surface_code && epoch.period != Vec3{};
  const Vec3 shift = has_images ? epoch.obstacles->first_hit(ball.flight, event.time, event.time, epoch).shift : Vec3{};
  apply_solo_event(ball, id, event, shift, epoch, tally, sign);
}

void apply_solo_event(const CollidingBall& ball, Index id, const Prediction& event, const Vec3& shift,
                      const EpochParameters& epoch, Tally& tally, int sign) {
  Flight& flight = ball.flight;
  const double mass = ball.mass;
  const auto [time, code] = event;
  const Vec3 before = velocity_at(flight, time, epoch);
  const Vec3 old_spin = spin_of(ball, epoch);
  if (epoch.fluxes != Fluxes::none) tally.fluxes.add_flight(flight, mass * sign, time, epoch);
  if (code == kick_code) {
    kick(flight, mass, id, time, epoch);
    tally.kicks += sign;
  } else if (code < kick_code) {
    tally.add(bounce(ball, id, wall_of(code), time, epoch), tally.wall_impulse[wall_of(code)], sign);
  } else {
    const Surface& surface = epoch.obstacles->surfaces()[surface_of(code)];
    const ContactLaw<double>* const law = epoch.materials ? &epoch.materials->of_obstacle(surface.obstacle) : nullptr;
    tally.add(surface.bounce(ball, law, time, shift, epoch), tally.obstacle_impulse, sign);
    if (gauged_obstacles(epoch) > 0) {
      tally.add_to_obstacle(surface.obstacle, (before - flight.velocity) * (mass * sign * epoch.pace(time)),
                            epoch.dimensions);
    }
  }
  if (epoch.has_sleepers) flight.velocity = scalar::kept_awake(flight.velocity, epoch);
  if (!epoch.energy_varies) return;
  const auto [heat, power] = scalar::energy_change(before, flight.velocity, mass * sign, epoch);
  tally.add_change(time, heat, power, code, epoch);
  if (!epoch.has_spin() || code >= kick_code) return;
  const double radius = flight.radius * epoch.scale(time);
  const double inertia = epoch.inertia_of(ball.species) * mass * radius * radius;
  const Vec3 spin = spin_of(ball, epoch);
  const double pace = epoch.pace(time);
  tally.wall_heat[wall_of(code)].add(dot(spin - old_spin, spin + old_spin) * (inertia * pace * pace * sign / 2));
}

}  // namespace carom
