#pragma once

#include <array>

#include "carom/particles/conditions.hpp"
#include "carom/particles/system.hpp"

namespace carom {

/// What makes the particles flow while an analysis runs. Stored frames may span several stages, so it can take in more
/// than one.
struct StageFlow {
  bool is_sheared = false;
  bool changes_number = false;
  bool has_travelling_walls = false;
  /// The axes along which a stream is driven: by gravity along a periodic axis, or by a wall that slides.
  std::array<bool, 3> streams{};
  /// The axis along which density and flow are expected to vary most.
  int gradient_axis = 0;

  void add_stage(const Box& box, const Vec3& gravity, const Conditions& conditions);

  [[nodiscard]] bool has_stream() const { return streams != std::array<bool, 3>{}; }
  [[nodiscard]] bool exists() const { return is_sheared || changes_number || has_travelling_walls || has_stream(); }
};

}  // namespace carom
