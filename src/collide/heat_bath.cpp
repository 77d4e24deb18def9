#include "collide/heat_bath.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "collide/drag_clock.hpp"
#include "core/random.hpp"
#include "numerics/portable_math.hpp"

namespace carom {
namespace {

RandomStream stream_at(Purpose purpose, std::uint32_t id, double time, const EpochParameters& epoch) {
  return {epoch.seed, purpose, epoch.number << 31U | id, std::bit_cast<std::uint64_t>(time)};
}

double draw_exponential(RandomStream& random) { return -portable_log(1 - random.uniform()); }

/// A true variance of velocities, as the flights at `time` must hold it under drag.
double variance_in_flight(double variance, double time, const EpochParameters& epoch) {
  return epoch.drag == 0 ? variance : variance / (epoch.pace(time) * epoch.pace(time));
}

}  // namespace

Vec3 draw_maxwellian(RandomStream& random, double variance, int dimensions) {
  Vec3 velocity{};
  for (int axis = 0; axis < dimensions; ++axis) velocity[axis] = std::sqrt(variance) * draw_normal(random);
  return velocity;
}

double kick_time(const Flight& flight, std::uint32_t id, const EpochParameters& epoch) {
  RandomStream random = stream_at(Purpose::kick_time, id, flight.time, epoch);
  const double delay = epoch.pace(flight.time) * clock_time(draw_exponential(random) / epoch.kick_rate, epoch.drag);
  return std::max(flight.time + delay, next_instant(flight.time));
}

void kick(Flight& flight, double mass, std::uint32_t id, double time, const EpochParameters& epoch) {
  move_to(flight, time, epoch);
  RandomStream random = stream_at(Purpose::bath_velocity, id, time, epoch);
  const double kept = epoch.kick_keeps;
  const double variance = variance_in_flight((1 - kept * kept) * epoch.kick_temperature / mass, time, epoch);
  const Vec3 drawn = draw_maxwellian(random, variance, epoch.dimensions);
  flight.velocity = kept == 0 ? drawn : flight.velocity * kept + drawn;
  if (epoch.shear_rate != 0) flight.velocity = flight.velocity + epoch.flow_at(flight.position) * (1 - kept);
}

Vec3 draw_emission(std::uint32_t id, double time, double variance, int axis, const EpochParameters& epoch) {
  RandomStream random = stream_at(Purpose::bath_velocity, id, time, epoch);
  variance = variance_in_flight(variance, time, epoch);
  Vec3 velocity = draw_maxwellian(random, variance, epoch.dimensions);
  // Fast particles cross a plane more often, so this component has Rayleigh's distribution and not a Gaussian one.
  velocity[axis] = std::sqrt(2 * variance * std::abs(draw_exponential(random)));
  return velocity;
}

Vec3 draw_emission(std::uint32_t id, double time, double variance, const Vec3& normal, const EpochParameters& epoch) {
  // A mirror turns the x axis into the normal or its opposite, whichever is further from it, and keeps Maxwell's
  // distribution along the surface.
  const Vec3 along_x = draw_emission(id, time, variance, 0, epoch);
  const double side = normal[0] < 0 ? -1 : 1;
  const Vec3 mirror = normal + Vec3{side, 0, 0};
  return (mirror * (2 * dot(mirror, along_x) / squared_norm(mirror)) - along_x) * side;
}

}  // namespace carom
