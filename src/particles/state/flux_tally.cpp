#include "particles/state/flux_tally.hpp"

namespace carom {

void FluxTally::add_flight(const Flight& flight, double mass, double time, const EpochParameters& epoch) {
  const auto terms = scalar::carried_momentum(flight, mass, time, epoch);
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) momentum[k].add(terms[k]);
  if (epoch.fluxes != Fluxes::momentum_and_energy) return;
  const Vec3 carried = scalar::carried_energy(flight, mass, time);
  for (int axis = 0; axis < epoch.dimensions; ++axis) energy[axis].add(carried[axis]);
}

void FluxTally::add_pair(const std::array<Flight, 2>& before, const CollidingBall& a, const CollidingBall& b,
                         const Vec3& separation, const EpochParameters& epoch) {
  const double time = a.flight.time;
  const auto of_a = scalar::carried_momentum(before[0], a.mass, time, epoch);
  const auto of_b = scalar::carried_momentum(before[1], b.mass, time, epoch);
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) momentum[k].add(of_a[k] + of_b[k]);
  if (epoch.fluxes != Fluxes::momentum_and_energy) return;
  const double handed = scalar::energy_imbalance(a.flight, a.mass, b.flight, b.mass) -
                        scalar::energy_imbalance(before[0], a.mass, before[1], b.mass);
  const Vec3 carried = scalar::carried_energy(before[0], a.mass, time) +
                       scalar::carried_energy(before[1], b.mass, time) + separation * handed;
  for (int axis = 0; axis < epoch.dimensions; ++axis) energy[axis].add(carried[axis]);
}

FluxTally& FluxTally::operator+=(const FluxTally& other) {
  for (std::size_t k = 0; k < momentum.size(); ++k) momentum[k] += other.momentum[k];
  for (std::size_t k = 0; k < energy.size(); ++k) energy[k] += other.energy[k];
  return *this;
}

void FluxTally::carry() {
  for (ExactSum& sum : momentum) sum.carry();
  for (ExactSum& sum : energy) sum.carry();
}

}  // namespace carom
