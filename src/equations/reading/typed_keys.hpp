#pragma once

#include <vector>

#include "scenario/schema/keys.hpp"

namespace carom::equations {

/// The keys of a typed model, from [parameters] to [[shape]]. They include one for each parameter and variable that the
/// scenario declares. The scenario need not have been conformed. Throws InputError if a declaration is faulty.
std::vector<Key> typed_keys(const Value& root);

}  // namespace carom::equations
