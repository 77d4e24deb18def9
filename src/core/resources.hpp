#pragma once

namespace carom {

/// In bytes: what the system can give without swapping, or what this process's control group or address-space limit
/// allows, if that is less.
double available_memory();

}  // namespace carom
