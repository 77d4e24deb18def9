#pragma once

#include <string_view>

#include "scenario/schema/value.hpp"

namespace carom {

/// A stage's list of `wall` or `pair` tables replaces the `earlier` one, but a floor that is set shaking is still made
/// of the same material. So this returns the `later` list with every coefficient of the earlier one that it does not
/// override. An empty list stays empty. Both lists must have been conformed.
Value with_kept_materials(std::string_view name, const Value& earlier, Value later);

}  // namespace carom
