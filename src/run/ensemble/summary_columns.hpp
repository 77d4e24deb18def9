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
  /// Whether a member has the value 0 if it was stored before its sweep came to need this column.
  bool is_zero_unless_stored = false;
};

/// The columns in their stored order. `dimensions` is the most that any member has.
std::vector<SummaryColumn> summary_columns(int dimensions);

/// Adds the columns that only some scenarios need, unless they are there already: the figures of the analyses, the heat
/// of walls that exchange energy, the forces on a few obstacles, and the figures of spin, sleep and flow. An ensemble's
/// hash covers its columns, so one that has no use for these keeps the hash that earlier releases gave it.
void add_columns_for(const ParticleScenario& scenario, std::vector<SummaryColumn>& columns);

}  // namespace carom
