#pragma once

#include <string_view>
#include <vector>

#include "scenario/schema/keys.hpp"

namespace carom {

/// The keys that a hybrid model has beside those of every model: the integrator's limits, one key under [parameters]
/// for each of its parameters, and [output].
/// A typed model declares its parameters in the scenario, and has the keys of its chart too.
std::vector<Key> hybrid_keys(std::string_view model, const Value& root);

}  // namespace carom
