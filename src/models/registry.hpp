#pragma once

#include <string_view>
#include <vector>

#include "hybrid/compiled_model.hpp"

namespace carom::hybrid {

/// The built-in models, then those that the program has registered. They last as long as the program.
std::vector<const CompiledModel*> all_models();

/// Null if there is none of that name.
const CompiledModel* find_model(std::string_view name);

}  // namespace carom::hybrid
