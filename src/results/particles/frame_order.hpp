#pragma once

#include <optional>
#include <span>

#include "analysis/bond_order.hpp"
#include "carom/particles/system.hpp"
#include "scenario/schema/value.hpp"

// The local order of the particles in one frame, by which the viewer and the Python package colour them.
namespace carom {

/// The rule of the scenario's `analysis.order`, or the usual one if it has none.
OrderRule order_rule_of(const Value& scenario);

/// Returns nothing for a frame that no run could have written, such as one whose positions are not numbers. The search
/// for neighbours would not end in such a frame.
std::optional<LocalOrder> order_in_frame(std::span<const Particle> particles, const Box& box, OrderRule rule,
                                         Workers& workers);

}  // namespace carom
