#include "particles/measure/flux_totals.hpp"

#include <array>
#include <vector>

#include "numerics/block_series.hpp"

namespace carom {
namespace {

/// The sum over the pairs of their energy times the mean of their two flights' positions.
Vec3 moment_of_pairs(const State& state, Workers& workers) {
  if (!state.epoch.has_steps() || state.epoch.fluxes != Fluxes::momentum_and_energy) return {};
  const auto position_of = [&](Index id) { return position_at(state.flight(id), state.now, state.epoch); };
  std::vector<std::array<ExactSum, 3>> parts(static_cast<std::size_t>(workers.count()));
  workers.for_ranges(state.size(), [&](std::size_t begin, std::size_t end, int worker) {
    for (auto id = static_cast<Index>(begin); id < end; ++id) {
      state.captures.for_owned(id, [&](const Captures::Entry& pair) {
        const Vec3 term = (position_of(id) + position_of(pair.partner)) * ((*state.epoch.bands)[pair.band].energy / 2);
        for (int axis = 0; axis < 3; ++axis) parts[worker][axis].add(term[axis]);
      });
    }
  });
  Vec3 moment{};
  for (int axis = 0; axis < 3; ++axis) {
    ExactSum sum;
    for (const auto& part : parts) sum += part[axis];
    moment[axis] = sum.value();
  }
  return moment;
}

/// What the flights that are under way have carried so far.
FluxTotals open_totals(const State& state, Workers& workers) {
  const EpochParameters& epoch = state.epoch;
  std::vector<FluxTotals> blocks(Workers::block_count(state.size()));
  workers.for_blocks(state.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    FluxTotals open;
    for_ids(state, begin, end, [&](std::size_t id) {
      const Flight& flight = state.flight(id);
      if (is_absorbed(flight)) return;
      const double mass = state.masses[id];
      const auto carried = scalar::carried_momentum(flight, mass, state.now, epoch);
      for (std::size_t k = 0; k < carried.size(); ++k) open.kinetic[k] += carried[k];
      open.energy = open.energy + scalar::carried_energy(flight, mass, state.now);
      open.mass_moment = open.mass_moment + position_at(flight, state.now, epoch) * mass;
    });
    blocks[begin / Workers::block_size] = open;
  });

  FluxTotals totals;
  totals.energy = moment_of_pairs(state, workers);
  for (const FluxTotals& open : blocks) {
    add_to(totals.kinetic, open.kinetic);
    add_to(totals.energy, open.energy);
    add_to(totals.mass_moment, open.mass_moment);
  }
  return totals;
}

}  // namespace

void tally_open_flights(State& state, Workers& workers) {
  const FluxTotals open = open_totals(state, workers);
  FluxTally& tally = state.tally.fluxes;
  for (std::size_t k = 0; k < open.kinetic.size(); ++k) tally.momentum[k].add(open.kinetic[k]);
  for (int axis = 0; axis < 3 && state.epoch.fluxes == Fluxes::momentum_and_energy; ++axis)
    tally.energy[axis].add(open.energy[axis]);
}

void discount_moment_of_pairs(State& state, Workers& workers) {
  const Vec3 moment = moment_of_pairs(state, workers);
  for (int axis = 0; axis < 3; ++axis) state.tally.fluxes.energy[axis].add(-moment[axis]);
}

FluxTotals flux_totals(const State& state, Workers& workers) {
  const EpochParameters& epoch = state.epoch;
  FluxTotals totals = open_totals(state, workers);
  for (std::size_t k = 0; k < tensor_size(epoch.dimensions); ++k) {
    totals.kinetic[k] += state.tally.fluxes.momentum[k].value();
    totals.virial[k] = state.tally.virial[k].value();
  }
  for (int axis = 0; axis < epoch.dimensions; ++axis) totals.energy[axis] += state.tally.fluxes.energy[axis].value();
  return totals;
}

}  // namespace carom
