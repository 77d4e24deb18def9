#pragma once

#include <cstdint>
#include <span>

#include "collide/kernels.hpp"
#include "particles/event.hpp"

namespace carom {

/// All that the tiled scheduler keeps of a particle beside its flight, in one cache line. Slots are sorted by place.
struct alignas(64) Slot {
  /// The next event that the particle knows of. It may no longer hold, but nothing that the particle must find by
  /// itself comes earlier.
  double time;
  Partner partner;
  /// In the FlightLog, the flight before the current one. Valid only if that was closed in this window.
  std::uint32_t past;

  Shell shell;
  /// The slots whose shells overlap this one, then this slot again up to `capacity`.
  Index* neighbours;
  std::uint32_t neighbour_count;
  std::uint32_t capacity;

  double mass;
  Index id;
  /// How often the shell has grown.
  std::uint8_t growths;
  /// Whether anything but another particle can end a flight inside the shell.
  bool has_solo_events;
  /// Set while a pass has given up on the particle.
  bool blocked;

  [[nodiscard]] std::span<const Index> neighbour_list() const { return {neighbours, neighbour_count}; }
};

static_assert(sizeof(Slot) == 64);

}  // namespace carom
