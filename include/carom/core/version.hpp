#pragma once

#include <string_view>

#include "carom/core/export.hpp"

namespace carom {

/// The library's version, as "major.minor.patch".
CAROM_API std::string_view version();

}  // namespace carom
