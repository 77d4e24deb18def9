#pragma once

#include <cstdint>

#include "collide/flight.hpp"
#include "core/random.hpp"

// The random events: a thermostat's kicks and emission from thermal walls. Each draw is keyed by the particle, the
// epoch and the event's time, which no two events of one particle share. So a draw is a pure function of the flight,
// and an event can be undone without winding back a counter.
namespace carom {

/// The share of its velocity that a ball keeps at a kick of Langevin's thermostat. Kicks at the rate gamma / (1 - this)
/// make the mean velocity decay at exactly the rate gamma. Smaller kicks would be closer to continuous noise, and cost
/// more: with these, the temperature relaxes at 1.9 gamma in the place of 2 gamma.
inline constexpr double langevin_keeps = 0.9;

/// How often the thermostat kicks each particle in a unit of time.
inline double kick_rate_of(const Thermostat& thermostat) {
  if (thermostat.kind == Thermostat::Kind::langevin) return thermostat.rate / (1 - langevin_keeps);
  return thermostat.kind == Thermostat::Kind::andersen ? thermostat.rate : 0;
}

/// When the thermostat ends this flight, if nothing else does. Waiting has no memory, so a new draw for each
/// flight makes a Poisson process.
double kick_time(const Flight& flight, std::uint32_t id, const EpochParameters& epoch);

/// Keeps the epoch's `kick_keeps` of the velocity, and adds the noise that leaves Maxwell's distribution about the flow
/// unchanged.
void kick(Flight& flight, double mass, std::uint32_t id, double time, const EpochParameters& epoch);

/// The velocity of a particle that crosses a plane in a gas at equilibrium, in the positive direction of `axis`.
/// `variance` is the temperature over the mass.
Vec3 draw_emission(std::uint32_t id, double time, double variance, int axis, const EpochParameters& epoch);

/// The same in the direction of the unit vector `normal`.
Vec3 draw_emission(std::uint32_t id, double time, double variance, const Vec3& normal, const EpochParameters& epoch);

/// A velocity whose components have this `variance`.
Vec3 draw_maxwellian(RandomStream& random, double variance, int dimensions);

}  // namespace carom
