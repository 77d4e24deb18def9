#pragma once

#include <array>
#include <cstdint>

#include "carom/core/vec3.hpp"

namespace carom {

/// A change in the motion of one particle or of a pair. Between its events a particle moves in a straight line, or on a
/// parabola under gravity, so the events determine its whole path. A sleeping particle stands still.
struct Event {
  enum class Kind : std::uint8_t {
    pair,
    wall,
    obstacle,
    /// Andersen's or Langevin's thermostat changed the velocity.
    kick,
    /// The velocities were rescaled, or the conditions were changed.
    imposed,
    /// The particle fell asleep.
    sleep,
    /// The particle woke without being hit. One that a hit wakes has a `pair` event that gives it a velocity.
    wake,
    /// The particle left the system. The event has the position and the velocity with which it arrived.
    absorbed_by_wall,
    absorbed_by_obstacle,
    /// A source added the particle.
    inserted,
    /// A pair crossed a step of its potential, inwards or outwards, or had too little energy and bounced off it.
    step_in,
    step_out,
    step_bounce,
    /// A bonded pair bounced at the shortest or the longest length of its bond.
    bond
  };

  double time = 0;
  Kind kind = Kind::pair;
  /// The particle's id. For a pair, this is the lower of the two ids.
  std::int32_t particle = 0;
  /// The other particle's id, the wall's index in Conditions::walls, or the index of the obstacle or the source. It is
  /// -1 for the other kinds.
  std::int32_t partner = -1;
  /// The unwrapped positions, the velocities and the spins just after the event. The first entry belongs to
  /// `particle`. The second belongs to the other particle of a pair, and is zero for the other kinds.
  std::array<Vec3, 2> position{};
  std::array<Vec3, 2> velocity{};
  std::array<Vec3, 2> angular_velocity{};

  [[nodiscard]] bool changes_number() const { return kind >= Kind::absorbed_by_wall && kind <= Kind::inserted; }
  bool operator==(const Event&) const = default;
};

}  // namespace carom
