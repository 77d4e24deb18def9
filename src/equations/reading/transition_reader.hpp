#pragma once

#include <string>
#include <vector>

#include "equations/reading/declarations.hpp"
#include "equations/reading/switcher.hpp"
#include "equations/typed_model.hpp"

namespace carom::equations {

/// Adds a [[transition]] to the chart, and its name to the kinds of event unless they have it. Throws InputError.
Drawing::Arrow read_transition(const Setting& table, Declarations& declared, Switcher& switcher, Chart& chart,
                               std::vector<std::string>& event_kinds);

}  // namespace carom::equations
