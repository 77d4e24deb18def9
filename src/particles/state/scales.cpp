#include "particles/state/scales.hpp"

#include <algorithm>
#include <cmath>

#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/state.hpp"

namespace carom {
namespace {

/// The square of the speed that a particle would gain by falling to the floor, and a radius further. Along a periodic
/// axis, it falls a diameter.
double squared_fall_speed(const Flight& flight, const EpochParameters& epoch) {
  double sum = 0;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (weight_on(wall, epoch) <= 0) continue;
    const double height = epoch.walled[axis_of(wall)] ? gap_to_wall(flight, wall, epoch) : flight.radius;
    sum += 2 * weight_on(wall, epoch) * (height + flight.radius);
  }
  return sum;
}

/// The square of the speed that the lightest particle would gain by falling into the deepest well, and from its share
/// of the energy that shoulders hold.
double squared_step_speed(const State& state) {
  if (!state.epoch.has_steps()) return 0;
  const double stored = std::max(state.tally.pair_energy.value() / static_cast<double>(state.size()), 0.0);
  return (stored - state.epoch.bands->lowest_energy()) / std::ranges::min(state.masses);
}

/// An empty box keeps the sizes that its balls had, or takes those that it is to get.
Scales scales_of_empty_box(const State& state) {
  Scales scales{state.scales.smallest_radius, state.scales.mean_radius, state.scales.largest_radius};
  scales.spacing = longest_side(state.epoch.size, state.epoch.dimensions);
  for (const ParticleSource& source : state.conditions.sources) {
    if (source.recycles || source.rate == 0) continue;
    scales.free_time = std::min(scales.free_time, 1 / source.rate);
    if (scales.largest_radius == 0)
      scales.smallest_radius = scales.mean_radius = scales.largest_radius = source.radii.front();
  }
  if (scales.largest_radius == 0)
    scales.smallest_radius = scales.mean_radius = scales.largest_radius = narrowest_gap(state.box, {}) / 1024;
  return scales;
}

}  // namespace

double enskog_free_path(double packing_fraction, double radius, int dimensions) {
  const double vacant = std::max(1 - packing_fraction, 0.05);
  const double contact = dimensions == 2 ? (1 - 7 * packing_fraction / 16) / (vacant * vacant)
                                         : (1 - packing_fraction / 2) / (vacant * vacant * vacant);
  const double excess_compressibility = (dimensions == 2 ? 2 : 4) * packing_fraction * contact;
  return radius * std::sqrt(std::numbers::pi / dimensions) / excess_compressibility;
}

double squared_driven_speed(const State& state) {
  const Thermostat& thermostat = state.conditions.thermostat;
  double temperature = thermostat.kind == Thermostat::Kind::none ? 0 : thermostat.temperature;
  double shaking = 0;
  for (const WallState& wall : state.epoch.walls) {
    temperature = std::max(temperature, wall.temperature);
    shaking = std::max({shaking, 2 * std::numbers::pi * wall.frequency * std::abs(wall.amplitude), std::abs(wall.speed),
                        std::sqrt(squared_norm(wall.velocity))});
  }
  for (const ObstacleRole& role : state.conditions.obstacles)
    temperature = std::max(temperature, role.active ? role.temperature : 0);
  for (const ParticleSource& source : state.conditions.sources) {
    temperature = std::max(temperature, source.temperature);
    shaking = std::max(shaking, source.speed + std::sqrt(squared_norm(source.velocity)));
  }
  if (state.epoch.materials) shaking = std::max(shaking, 2 * state.epoch.materials->largest_extra_speed());
  if (state.size() > 0) shaking = std::max(shaking, std::abs(state.epoch.shear_rate) * 2 * state.flight(0).radius);
  const double thermal =
      temperature > 0 && state.size() > 0 ? state.box.dimensions * temperature / std::ranges::min(state.masses) : 0;
  return thermal + shaking * shaking;
}

Scales measure_scales(const State& state, Workers& workers) {
  if (state.size() == 0) return scales_of_empty_box(state);
  const EpochParameters& epoch = state.epoch;
  const int dimensions = epoch.dimensions;
  const auto count = static_cast<double>(state.size());
  Scales scales{.smallest_radius = never};
  const double driven = std::max(squared_driven_speed(state), squared_step_speed(state));
  double filled = 0;
  double squared_speeds = 0;
  double top_squared_speed = 0;
  const auto measure = [&](std::size_t id) {
    const Flight& flight = state.flight(id);
    const double swelling = 2 * flight.radius * state.epoch.growth;
    // Friction can turn the energy of a spin into speed.
    const double turning =
        epoch.has_spin() ? epoch.inertia_of(state.species[id]) * squared_norm(spin_now(state, id) * flight.radius) : 0;
    const double squared_speed = std::max(squared_norm(flight.velocity - epoch.flow_at(flight.position)) + turning +
                                              squared_fall_speed(flight, state.epoch),
                                          driven) +
                                 swelling * swelling;
    return std::array{flight.radius, flight.radius / count, ball_volume(flight.radius, dimensions), squared_speed};
  };
  fold_by_id(state, workers, measure, [&](const std::array<double, 4>& measured) {
    const auto& [radius, share_of_mean, volume, squared_speed] = measured;
    scales.smallest_radius = std::min(scales.smallest_radius, radius);
    scales.largest_radius = std::max(scales.largest_radius, radius);
    scales.mean_radius += share_of_mean;
    filled += volume;
    squared_speeds += squared_speed;
    top_squared_speed = std::max(top_squared_speed, squared_speed);
  });
  const double volume = volume_of(state.epoch.size, dimensions);
  scales.spacing = cube_side(volume / count, state.epoch.size, dimensions);
  scales.rms_speed = std::sqrt(squared_speeds / count);
  scales.top_speed = std::sqrt(top_squared_speed) + std::abs(epoch.image_speed) / 2;
  if (scales.rms_speed > 0) {
    const double path = enskog_free_path(filled / volume, scales.mean_radius, dimensions);
    scales.free_time = std::min(path, longest_side(state.epoch.size, dimensions)) / scales.rms_speed;
  }
  return scales;
}

}  // namespace carom
