#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "carom/particles/system.hpp"

namespace carom {

/// The last question that open_share() was asked about some obstacles, with its answer. A run asks the same one for
/// every frame. The answers do not depend on what is remembered.
struct OpenVolumeMemo {
  std::mutex mutex;
  Bounds bounds;
  /// The indices of the obstacles that counted.
  std::vector<std::uint32_t> counted;
  std::optional<double> share;
  /// MeshSeams::is_one_shell, for each obstacle that has been examined.
  std::map<std::uint32_t, bool> is_one_shell;
};

}  // namespace carom
