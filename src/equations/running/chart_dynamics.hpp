#pragma once

#include <memory>

#include "equations/chart.hpp"
#include "hybrid/dynamics.hpp"
#include "hybrid/member_states.hpp"

namespace carom::equations {

/// The Dynamics of a typed model. The chart must outlive it.
std::unique_ptr<hybrid::Dynamics> chart_dynamics(const Chart& chart, hybrid::MemberStates& states);

}  // namespace carom::equations
