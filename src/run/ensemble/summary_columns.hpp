#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ensemble/layout.hpp"
#include "run/particles/particle_summary.hpp"
#include "scenario/particles/particle_scenario.hpp"

namespace carom {

/// A column of a particle ensemble, together with the function that picks its value from a member's summary.
struct SummaryColumn {
  Quantity quantity;
  std::function<std::optional<double>(const ParticleSummary&)> value_in;
};

/// The columns in their stored order. `dimensions` is the most that any member has.
std::vector<SummaryColumn> summary_columns(int dimensions);

/// Adds the columns that only some scenarios need, unless they are there already: the figures of the analyses, the heat
/// of walls that exchange energy, and the forces on a few obstacles.
void add_columns_for(const ParticleScenario& scenario, std::vector<SummaryColumn>& columns);

}  // namespace carom
