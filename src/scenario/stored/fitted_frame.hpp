#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "carom/particles/system.hpp"

namespace carom {

/// A stored frame as analyses take it: in a box that begins at the origin, with the same species in every frame.
struct FittedFrame {
  /// Its index in the file.
  std::size_t number = 0;
  Box box;
  Bounds walls;
  /// They are wrapped into the box, and sorted by id if they have `ids`.
  std::vector<Particle> particles;
  std::vector<std::int64_t> ids;
  /// These three are as in StartFile.
  bool changes_number = false;
  bool is_anonymous = false;
  std::array<bool, 3> has_images{};
  /// Unknown velocities are NaN, and so is all that an analysis computes from them.
  bool has_velocities = false;
  /// Whether the velocities are unknown because the file has momenta and no masses.
  bool has_only_momenta = false;
  /// If any radius is unknown, every diameter is the mean spacing of the first frame.
  bool has_radii = false;
};

/// The mean spacing of the particles in the part of the box that they occupy. See occupied_spacing() for `fall`.
double spacing_in(const FittedFrame& frame, bool fall);

}  // namespace carom
