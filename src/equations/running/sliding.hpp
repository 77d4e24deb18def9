#pragma once

#include <optional>
#include <span>
#include <vector>

#include "equations/chart.hpp"

namespace carom::equations {

using Flows = std::vector<hybrid::Equations::Flow>;

/// The time derivative of a switched formula along the `flows`.
Node rate_of_change(Graph& graph, NodeId formula, const Flows& flows);

/// The motion along surfaces that the flows on both sides point into, as where dry friction holds a body.
struct SlidingFlows {
  Flows flows;
  /// For each surface, the share of the flow from its positive side. The member leaves where that reaches 0 or 1.
  std::vector<NodeId> shares;
};

/// Mixes the flows from both sides of each surface so that the motion stays on it (Filippov 1988). With several
/// surfaces this is done for one after the other, which is exact if each side adds a term of its own to the rates.
/// Returns nothing if the formulas become too large.
std::optional<SlidingFlows> slide_along(Graph& graph, Flows flows, std::span<const Surface* const> surfaces);

}  // namespace carom::equations
