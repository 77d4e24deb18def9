#include "particles/state/solo_events.hpp"

#include <algorithm>

#include "collide/heat_bath.hpp"
#include "collide/obstacle_field.hpp"
#include "collide/wall.hpp"

namespace carom {

Prediction first_solo_event(const Flight& flight, Index id, double from, double until, const EpochParameters& epoch) {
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

void apply_solo_event(Flight& flight, double mass, Index id, const Prediction& event, const EpochParameters& epoch,
                      Tally& tally, int sign) {
  const auto [time, code] = event;
  const Vec3 before = velocity_at(flight, time, epoch);
  if (epoch.fluxes != Fluxes::none) tally.fluxes.add_flight(flight, mass * sign, time, epoch);
  if (code == kick_code) {
    kick(flight, mass, id, time, epoch);
    tally.kicks += sign;
  } else if (code < kick_code) {
    tally.add(bounce(flight, mass, id, wall_of(code), time, epoch), tally.wall_impulse[wall_of(code)], sign);
  } else {
    const Vec3 shift = epoch.period == Vec3{} ? Vec3{} : epoch.obstacles->first_hit(flight, time, time, epoch).shift;
    const Surface& surface = epoch.obstacles->surfaces()[surface_of(code)];
    tally.add(surface.bounce(flight, mass, time, shift, epoch), tally.obstacle_impulse, sign);
    if (gauged_obstacles(epoch) > 0)
      tally.add_to_obstacle(surface.obstacle, (before - flight.velocity) * (mass * sign), epoch.dimensions);
  }
  if (!epoch.energy_varies) return;
  const auto [heat, power] = scalar::energy_change(before, flight.velocity, mass * sign, epoch);
  tally.add_change(time, heat, power, code);
}

}  // namespace carom
