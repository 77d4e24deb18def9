#pragma once

#include <memory>

#include "hybrid/dynamics.hpp"
#include "hybrid/member_states.hpp"

namespace carom::hybrid {

/// The Dynamics of a model that is written in C++. It calls the model's start, resets and outputs.
std::unique_ptr<Dynamics> callback_dynamics(const CompiledModel& model, MemberStates& states);

}  // namespace carom::hybrid
