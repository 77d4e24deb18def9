#include "particles/protocol/inlet.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "collide/heat_bath.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

double balls_in_region(const ParticleSource& source, double radius, int dimensions) {
  double balls = source.is_round ? ball_volume(0.5, dimensions) : 1;
  for (int axis = 0; axis < dimensions; ++axis)
    balls *= std::max((source.to[axis] - source.from[axis]) / (2 * radius), 1.0);
  return balls;
}

Inlet::Inlet(const ParticleSource& source, const State& state) : source_(source), state_(state) {
  const EpochParameters& epoch = state.epoch;
  double largest = 0;
  for (const Flight& flight : state.flights) largest = std::max(largest, flight.radius);
  for (const TurnoverState::Identity& ball : state.turnover.waiting) largest = std::max(largest, ball.radius);
  if (!source.recycles) largest = std::max(largest, std::ranges::max(source.radii));

  const Vec3 middle = (source.from + source.to) * 0.5;
  const double contact = 2 * largest * epoch.contacts.largest_factor();
  std::vector<Index> near;
  for_ids(state, 0, state.size(), [&](std::size_t id) {
    const Vec3 offset = nearest_image(state.flight(id).position - middle, epoch);
    // In a tilted box, a ball can also be near by an image that is not the nearest along y.
    for (int axis = epoch.is_tilted ? 1 : 0; axis < epoch.dimensions; ++axis) {
      if (std::abs(offset[axis]) > source.to[axis] - middle[axis] + contact) return;
    }
    near.push_back(static_cast<Index>(id));
  });
  taken_.emplace(epoch, near.size() + 64, largest);
  for (const Index id : near) taken_->add(state.flight(id).position, state.flight(id).radius, state.species[id], id);
}

std::optional<Flight> Inlet::admit(const TurnoverState::Identity& ball) {
  constexpr int tries = 500;
  const EpochParameters& epoch = state_.epoch;
  const Bounds walls = bounds_now(state_);
  RandomStream random(epoch.seed, Purpose::insertion, static_cast<std::uint64_t>(ball.label), epoch.number);
  for (int attempt = 0; attempt < tries; ++attempt) {
    const auto position = draw_place(source_, ball.radius, ball.species, walls, epoch, random);
    // The grid lets balls overlap by rounding, which a new one has no reason to.
    if (!position || taken_->find_overlap(*position, ball.radius * (1 + 1e-6), ball.species)) continue;
    taken_->add(*position, ball.radius, ball.species, 0);
    return Flight{*position, draw_velocity(*position, ball.mass, random), 0, ball.radius};
  }
  return std::nullopt;
}

Vec3 Inlet::draw_velocity(const Vec3& position, double mass, RandomStream& random) const {
  const EpochParameters& epoch = state_.epoch;
  const Vec3 direction = draw_maxwellian(random, 1, epoch.dimensions);
  const Vec3 velocity = source_.velocity + epoch.flow_at(position) +
                        direction * (source_.speed / std::sqrt(squared_norm(direction))) +
                        draw_maxwellian(random, source_.temperature / mass, epoch.dimensions);
  return epoch.has_sleepers ? scalar::kept_awake(velocity, epoch) : velocity;
}

}  // namespace carom
