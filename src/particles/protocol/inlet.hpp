#pragma once

#include <optional>

#include "core/random.hpp"
#include "particles/state/state.hpp"
#include "particles/validation/overlap_grid.hpp"
#include "particles/validation/source_faults.hpp"

namespace carom {

/// About how many balls of this radius a source's region holds when it is packed.
double balls_in_region(const ParticleSource& source, double radius, int dimensions);

/// The region of one source between two epochs, with the balls that are in it.
class Inlet {
 public:
  /// Both must outlive this.
  Inlet(const ParticleSource& source, const State& state);

  /// Draws a free place and a velocity for a ball, and counts that place as taken. Returns nothing if some hundreds of
  /// places were all taken.
  std::optional<Flight> admit(const TurnoverState::Identity& ball);

 private:
  [[nodiscard]] Vec3 draw_velocity(const Vec3& position, double mass, RandomStream& random) const;

  const ParticleSource& source_;
  const State& state_;
  std::optional<OverlapGrid> taken_;
};

}  // namespace carom
