#include "particles/protocol/capture.hpp"

#include <algorithm>
#include <vector>

#include "particles/protocol/still_grid.hpp"
#include "particles/validation/pair_faults.hpp"

namespace carom {

void recapture(State& state, Workers& workers) {
  reset_captures(state);
  const BandTable& bands = *state.epoch.bands;
  if (!bands.has_steps() || state.size() == 0) return;

  const StillGrid grid(state, bands.reach(), 0);
  const std::vector<Index> ids = ids_by_place(state);
  std::vector<ExactSum> energies(static_cast<std::size_t>(workers.count()));
  workers.for_ranges(state.size(), [&](std::size_t begin, std::size_t end, int worker) {
    ExactSum energy;
    for (auto place = static_cast<Index>(begin); place < end; ++place) {
      const Index id = ids[place];
      const double radius = state.flights[place].radius;
      grid.any_near(place, radius, [&](Index near, const Vec3& separation) {
        const Index other = ids[near];
        if (Captures::owner_of(id, other) != id || (!state.bonds.empty() && state.captures.find(id, other)))
          return false;
        const BandId band = bands.at_distance(state.species[id], state.species[other], squared_norm(separation),
                                              radius + state.flights[near].radius);
        if (bands[band].captures()) state.captures.put(id, other, band);
        energy.add(bands[band].energy);
        return false;
      });
    }
    energies[worker] += energy;
  });
  for (const ExactSum& energy : energies) state.tally.pair_energy += energy;
}

double reach_of_bands(const State& state) {
  double reach = state.epoch.bands->reach();
  for (const Bond& bond : state.bonds)
    reach = std::max(reach, bond.longest / (state.flight(bond.first).radius + state.flight(bond.second).radius));
  return reach;
}

double room_for_ranges(const State& state) {
  LargestRadii radii;
  for_ids(state, 0, state.size(), [&](std::size_t id) { radii.add(state.species[id], state.flight(id).radius); });
  return longest_allowed_range(state.epoch) / state.epoch.bands->longest_range(radii).distance;
}

}  // namespace carom
