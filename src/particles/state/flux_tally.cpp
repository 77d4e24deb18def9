#include "particles/state/flux_tally.hpp"

namespace carom {

void FluxTally::add_flight(const Flight& flight, double mass, double time, const EpochParameters& epoch) {
  const auto terms = scalar::carried_momentum(flight, mass, time, epoch);
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) momentum[k].add(terms[k]);
  if (epoch.fluxes != Fluxes::momentum_and_energy) return;
  const Vec3 carried = scalar::carried_energy(flight, mass, time);
  for (int axis = 0; axis < epoch.dimensions; ++axis) energy[axis].add(carried[axis]);
}

void FluxTally::add(const PairFluxes& terms, const EpochParameters& epoch) {
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) momentum[k].add(terms.momentum[k]);
  for (int axis = 0; axis < epoch.dimensions; ++axis) energy[axis].add(terms.energy[axis]);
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
