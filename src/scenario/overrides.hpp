#pragma once

#include <string_view>

#include "scenario/keys.hpp"

namespace carom {

/// Sets the value at a dotted path such as "species.0.count", from text as typed after `--set KEY=`. An index one past
/// a list's end adds to it. Throws InputError for a path that cannot exist; conform() checks the value.
void apply_override(Value& root, Keys keys, std::string_view path, std::string_view text);

}  // namespace carom
