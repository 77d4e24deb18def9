#pragma once

#include <algorithm>
#include <cstdlib>

namespace carom::test {

/// How many random cases to try. CAROM_TEST_EFFORT scales the usual number.
inline int with_effort(int usual) {
  const char* const effort = std::getenv("CAROM_TEST_EFFORT");
  return std::max(static_cast<int>(usual * (effort == nullptr ? 1 : std::atof(effort))), 1);
}

}  // namespace carom::test
