#pragma once

#include <string_view>

namespace carom {

/// In bytes: what the system can give without swapping, or what this process's control group or address-space limit
/// allows, if that is less.
double available_memory();

/// Throws InputError if so much is not available: "`need` about 2 GB of memory, and ...; `advice`".
void require_memory(double bytes, std::string_view need, std::string_view advice);

}  // namespace carom
