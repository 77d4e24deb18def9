#pragma once

#include <cstdint>

namespace carom {

/// The defaults that a run follows where its scenario is silent. A stored run goes on under those that it began with,
/// or its second half would be of another system than its first. CHANGELOG.md lists the differences.
///
/// Each value is the format version of the results that such a run writes.
enum class Defaults : std::uint8_t { of_format_1 = 1, current = 2 };

}  // namespace carom
