#pragma once

#include <cstddef>

#include "carom/particles/conditions.hpp"

namespace carom {

/// Throws InputError for the first coefficient of a contact that cannot be used, and for a material that is given twice
/// or to an obstacle beyond the system's number of `obstacles`.
void validate_materials(const Conditions& conditions, std::size_t obstacles);

}  // namespace carom
