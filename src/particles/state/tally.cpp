#include "particles/state/tally.hpp"

#include <algorithm>

namespace carom {

void Tally::collide_with_fluxes(const CollidingBall& a, const CollidingBall& b, double contact_factor, double time,
                                const Vec3& shift, const EpochParameters& epoch, int sign) {
  const std::array before{a.flight, b.flight};
  const PairImpulse impulse = carom::collide(a, b, contact_factor, time, shift, epoch);
  add(impulse, time, epoch, sign);
  fluxes.add_pair(before, {a.flight, a.mass * sign}, {b.flight, b.mass * sign}, impulse.separation, epoch);
}

void Tally::add_to_obstacle(std::size_t obstacle, const Vec3& momentum, int dimensions) {
  obstacle_momentum.resize(std::max(obstacle_momentum.size(), obstacle + 1));
  for (int axis = 0; axis < dimensions; ++axis) obstacle_momentum[obstacle][axis].add(momentum[axis]);
}

Tally& Tally::operator+=(const Tally& other) {
  collisions += other.collisions;
  wall_collisions += other.wall_collisions;
  guarded_collisions += other.guarded_collisions;
  kicks += other.kicks;
  for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += other.virial[k];
  for (std::size_t k = 0; k < wall_impulse.size(); ++k) {
    wall_impulse[k] += other.wall_impulse[k];
    wall_heat[k] += other.wall_heat[k];
  }
  obstacle_impulse += other.obstacle_impulse;
  obstacle_momentum.resize(std::max(obstacle_momentum.size(), other.obstacle_momentum.size()));
  for (std::size_t obstacle = 0; obstacle < other.obstacle_momentum.size(); ++obstacle) {
    for (int axis = 0; axis < 3; ++axis) obstacle_momentum[obstacle][axis] += other.obstacle_momentum[obstacle][axis];
  }
  energy += other.energy;
  fluxes += other.fluxes;
  return *this;
}

void Tally::carry() {
  for (ExactSum& sum : virial) sum.carry();
  for (ExactSum& sum : wall_impulse) sum.carry();
  for (ExactSum& sum : wall_heat) sum.carry();
  obstacle_impulse.carry();
  for (auto& momentum : obstacle_momentum) {
    for (ExactSum& sum : momentum) sum.carry();
  }
  fluxes.carry();
}

}  // namespace carom
