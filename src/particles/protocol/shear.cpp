#include "particles/protocol/shear.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

double plan_shear(State& state) {
  EpochParameters& epoch = state.epoch;
  if (epoch.shear_rate == 0) return never;
  // The energy about the flow changes during a flight, so the temperature is integrated from the flux of momentum.
  epoch.fluxes = std::max(epoch.fluxes, Fluxes::momentum);
  for (std::size_t id = state.flow_paths.size(); id < state.size(); ++id)
    state.flow_paths.push_back({0, unwrapped_height(state, id)});
  // The trapezoid rule of carried_by_flow() adds a share of strain^2 / 12 to the mean square displacement along x.
  constexpr double longest_strain = 0.35;
  return floor_to_three_bits(longest_strain / std::abs(epoch.shear_rate));
}

void change_flow(State& state, double shear_rate) {
  const double change = shear_rate - state.conditions.shear_rate;
  if (change == 0) return;
  for (Flight& flight : state.flights) flight.velocity = flight.velocity + flow_at(flight.position, state.box, change);
}

}  // namespace carom
