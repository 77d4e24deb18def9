#pragma once

#include <cstdint>

namespace carom {

/// The scheduler that finds and orders the events.
enum class Engine : std::uint8_t {
  /// Cuts the box into tiles, and works on them in parallel with vector instructions. Small systems and dilute gases
  /// get faster schedulers of their own.
  tiled,
  /// Carries out the events in strict time order on one thread. It is the simple scheduler that the tiled one is
  /// checked against.
  reference
};

/// How a simulation is computed. These choices affect its speed alone: none of them changes a bit of the result.
struct Execution {
  Engine engine = Engine::tiled;
  /// Zero means one thread for each core that this process may use.
  int threads = 0;
};

}  // namespace carom
