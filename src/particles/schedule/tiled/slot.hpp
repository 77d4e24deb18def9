#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "particles/schedule/tiled/neighbour_list.hpp"
#include "particles/state/event.hpp"

namespace carom {

/// What the tiled scheduler keeps of a particle beside its flight, its shell and its sketch: its next event and its
/// list. All of it fits one cache line.
struct alignas(64) Slot {
  /// The `time` of a particle that waits for its prediction.
  static constexpr double unsettled = -1;

  /// The next event that the particle knows of. It may no longer hold. Any earlier event that the particle does not
  /// know of will be found by its partner.
  double time;
  Partner partner;
  /// The `past` that the partner had when this was predicted. If the partner's differs, it has had an event since.
  std::uint32_t partner_past;
  /// The number in the FlightLog of the flight before the current one. That entry can be read only if it was closed in
  /// this window, but the number tells the particle's flights apart until the next rebuild.
  std::uint32_t past;

  /// For how long after `time` the particle has seen nothing else coming. If its partner turns away, it need not look
  /// again before then. This is the upper half of a float, in the sketches' unit of time.
  std::uint16_t quiet;
  /// How often the shell has widened since it was built.
  std::uint8_t widenings;
  /// Whether anything but another particle can end a flight inside the shell.
  bool has_solo_events : 1;
  /// This is set while a pass has deferred the particle's next event to the last, serial pass.
  bool blocked : 1;

  /// The slots whose shells overlap this one.
  NeighbourList neighbours;

  /// Rounds down by at least one place. Whatever the `delay`, `quiet` is not negative.
  void set_quiet(float delay) {
    quiet = static_cast<std::uint16_t>(std::max(std::bit_cast<std::int32_t>(delay) / 0x10000, 1) - 1);
  }
  [[nodiscard]] double quiet_delay() const { return std::bit_cast<float>(std::uint32_t{quiet} << 16U); }
};

static_assert(sizeof(Slot) == 64);

}  // namespace carom
