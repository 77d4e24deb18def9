#pragma once

#include <optional>

#include "equations/running/regime.hpp"

namespace carom::equations {

/// Tests whether steps of this `length` are held back by stiffness: the motion barely changes in a step, but a
/// disturbance of it would. If so, it returns the time in which the fastest disturbance changes. The workspace holds
/// the member's state and sides.
std::optional<double> stiff_time_scale(Workspace& work, const Regime& regime, double length, double tolerance);

}  // namespace carom::equations
