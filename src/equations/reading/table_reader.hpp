#pragma once

#include <cstddef>

#include "hybrid/graph.hpp"
#include "scenario/schema/setting.hpp"

namespace carom::equations {

/// Reads an entry of [tables], and adds its points to the model's count of `terms`. Throws InputError.
hybrid::Table read_table(const Setting& entry, std::size_t& terms);

}  // namespace carom::equations
