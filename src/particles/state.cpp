#include "particles/state.hpp"

#include <algorithm>
#include <cmath>

#include "collide/wall.hpp"
#include "numerics/portable_math.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

/// The square of the speed that a particle would gain by falling to the floor, and a radius further.
double squared_fall_speed(const Flight& flight, const Space& space) {
  double sum = 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!supports_weight(wall, space)) continue;
    sum += 2 * std::abs(space.gravity[axis_of(wall)]) * (gap_to_wall(flight, wall, space) + flight.radius);
  }
  return sum;
}

/// The r.m.s. speed over Enskog's collision rate, with Henderson's or Carnahan and Starling's contact value.
double free_path(double packing_fraction, double radius, int dimensions) {
  const double vacant = std::max(1 - packing_fraction, 0.05);
  const double contact = dimensions == 2 ? (1 - 7 * packing_fraction / 16) / (vacant * vacant)
                                         : (1 - packing_fraction / 2) / (vacant * vacant * vacant);
  const double excess_compressibility = (dimensions == 2 ? 2 : 4) * packing_fraction * contact;
  return radius * std::sqrt(std::numbers::pi / dimensions) / excess_compressibility;
}

Scales measure_scales(const State& state) {
  const int dimensions = state.space.dimensions;
  const auto count = static_cast<double>(state.size());
  Scales scales{.smallest_radius = never};
  double filled = 0;
  double squared_speeds = 0;
  double top_squared_speed = 0;
  for (const Flight& flight : state.flights) {
    scales.smallest_radius = std::min(scales.smallest_radius, flight.radius);
    scales.largest_radius = std::max(scales.largest_radius, flight.radius);
    scales.mean_radius += flight.radius / count;
    filled += ball_volume(flight.radius, dimensions);
    const double squared_speed = squared_norm(flight.velocity) + squared_fall_speed(flight, state.space);
    squared_speeds += squared_speed;
    top_squared_speed = std::max(top_squared_speed, squared_speed);
  }
  const double volume = volume_of(state.space.size, dimensions);
  scales.spacing = cube_side(volume / count, state.space.size, dimensions);
  scales.rms_speed = std::sqrt(squared_speeds / count);
  scales.top_speed = std::sqrt(top_squared_speed);
  if (scales.rms_speed > 0) {
    const double path = free_path(filled / volume, scales.mean_radius, dimensions);
    scales.free_time = std::min(path, longest_side(state.space.size, dimensions)) / scales.rms_speed;
  }
  return scales;
}

/// One hop lasts a thousandth of the time scale sqrt(diameter / g), and is about 10^-7 diameters high.
Vec3 hop_speeds(const Vec3& gravity, double smallest_diameter) {
  const double hop_time = 1e-3 * std::sqrt(smallest_diameter / std::sqrt(squared_norm(gravity)));
  return Vec3{std::abs(gravity[0]), std::abs(gravity[1]), std::abs(gravity[2])} * (hop_time / 2);
}

}  // namespace

State make_state(const ParticleSystem& system) {
  State state;
  state.box = system.box;
  state.space = space_of(system.box);
  const std::size_t count = system.particles.size();
  state.flights.resize(count);
  state.masses.resize(count);
  state.species.resize(count);
  state.images.resize(count);
  for (std::size_t id = 0; id < count; ++id) {
    const Particle& particle = system.particles[id];
    state.flights[id] = {particle.position, particle.velocity, 0, particle.radius};
    state.masses[id] = particle.mass;
    state.species[id] = particle.species;
    state.images[id] = particle.image;
    wrap_into_box(state.flights[id].position, state.images[id], state.space);
  }
  begin_epoch(state);
  lift_resting_balls(state);
  return state;
}

void end_epoch(State& state) {
  for (std::size_t id = 0; id < state.size(); ++id) {
    Flight& flight = state.flights[id];
    move_to(flight, state.now, state.space);
    flight.time = 0;
    wrap_into_box(flight.position, state.images[id], state.space);
  }
  state.epoch_start += state.now;
  state.now = 0;
  state.tally.carry();
}

void begin_epoch(State& state) {
  state.space = space_of(state.box);
  state.scales = measure_scales(state);
  const Scales& scales = state.scales;
  state.space.touching_images = images_within(2 * scales.largest_radius, state.space);
  if (state.space.has_gravity) state.space.hop_speed = hop_speeds(state.space.gravity, 2 * scales.smallest_radius);

  // At the epoch's end, one unit in the clock's last place moves the fastest particle 2e-13 of the smallest diameter.
  // A very dilute gas accepts more, or it would do little else than begin epochs.
  const double distance = std::max(2048 * scales.smallest_radius, 64 * scales.spacing);
  state.epoch_length = scales.top_speed > 0 ? floor_power_of_two(distance / scales.top_speed) : never;
  state.stall_watch = StallWatch(state.epoch_length, state.size());
}

void lift_resting_balls(State& state) {
  const Space& space = state.space;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!supports_weight(wall, space)) continue;
    const int axis = axis_of(wall);
    for (Flight& flight : state.flights) {
      const bool touches = gap_to_wall(flight, wall, space) <= overlap_tolerance * 2 * flight.radius;
      if (touches && std::abs(flight.velocity[axis]) < space.hop_speed[axis]) {
        flight.velocity[axis] = inward_sign(wall) * space.hop_speed[axis];
      }
    }
  }
}

Particle particle_now(const State& state, std::size_t id) {
  const Flight& flight = state.flights[id];
  Particle particle{.position = position_at(flight, state.now, state.space),
                    .velocity = velocity_at(flight, state.now, state.space),
                    .radius = flight.radius,
                    .mass = state.masses[id],
                    .species = state.species[id],
                    .image = state.images[id]};
  wrap_into_box(particle.position, particle.image, state.space);
  return particle;
}

}  // namespace carom
