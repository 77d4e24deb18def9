#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "collide/band.hpp"
#include "collide/side_state.hpp"
#include "collide/wall.hpp"

namespace carom {

/// A particle's place in an array: its id in a State, its slot in the tiled scheduler.
using Index = std::uint32_t;

/// The other party of a particle's event: another particle's Index, or one of the codes that lie above all indices.
using Partner = std::uint32_t;

inline constexpr Partner first_wall_code = 1U << 31U;
inline constexpr Partner kick_code = first_wall_code + wall_count;
inline constexpr Partner first_surface_code = kick_code + 1;

/// A scheduler's own book-keeping, which leaves the flight as it is: the particle comes to the edge of its cell or
/// shell, or merely has to predict again.
inline constexpr Partner reach_edge = UINT32_MAX - 1;
inline constexpr Partner look_again = UINT32_MAX;

inline bool is_particle(Partner partner) { return partner < first_wall_code; }
inline bool is_bookkeeping(Partner partner) { return partner >= reach_edge; }
inline Partner wall_code(int wall) { return first_wall_code + static_cast<Partner>(wall); }
inline int wall_of(Partner code) { return static_cast<int>(code - first_wall_code); }
inline Partner surface_code(std::uint32_t surface) { return first_surface_code + surface; }
inline std::uint32_t surface_of(Partner code) { return code - first_surface_code; }

/// Of events at one instant, the lowest rank goes first. Both arguments are ids or codes, never slots.
/// Book-keeping precedes the physical events, since it may uncover one at the same instant.
inline std::uint64_t rank_of(Index id, Partner partner) {
  if (is_bookkeeping(partner)) return 0;
  return std::uint64_t{std::min(id, partner)} << 32U | std::max(id, partner);
}

/// The next event that a particle knows of. Another event may come first and spoil it, so a scheduler checks it again.
struct Prediction {
  double time;
  Partner partner;
};

/// What an event did to one particle, for the event log. A collision of two makes two records. The partner is an id or
/// a code, and never a slot.
struct EventRecord {
  Index id;
  Partner partner;
  double time;
  Vec3 position;
  Vec3 velocity;
  Vec3 spin;
  /// Whether the partner has absorbed the particle. The record then holds the motion with which it arrived.
  bool is_absorption = false;
  /// What has happened, if the partner is a particle.
  PairEvent kind = PairEvent::core;

  /// The record of the event that began this flight. `side` is the side state that goes with the flight.
  static EventRecord into(const Flight& flight, std::span<const double> side, Index id, Partner partner,
                          const EpochParameters& epoch) {
    return {id, partner, flight.time, flight.position, flight.velocity, spin_in(side, epoch)};
  }
};

}  // namespace carom
