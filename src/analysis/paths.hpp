#pragma once

#include <array>
#include <vector>

#include "analysis/analysis_kind.hpp"

// What the analyses that follow particles over time compare between two snapshots.
namespace carom {

struct PathAxes {
  /// Along these, the motion of the centre of mass is subtracted, unless there is only one particle. They are the axes
  /// along which momentum is conserved, and the periodic ones along which the particles stream.
  std::array<bool, 3> centred;
  /// It has 1 for each axis along which diffusion is measured, and 0 for the others. Walls end the displacement across
  /// them, so these are the periodic axes, or all if none is periodic. A stream past walls or obstacles spreads the
  /// particles far faster than diffusion does, so its axes count only if there are no others.
  Vec3 free;
};

/// Throws InputError if particles may come and go.
PathAxes read_path_axes(const Setting& table, const AnalysisContext& context);

/// The unwrapped positions in the `box` at the snapshot's tilt, less the way that a shear flow has carried them.
std::vector<Vec3> centred_places(const Snapshot& snapshot, Box box, const PathAxes& axes);

/// The velocities about a shear flow.
std::vector<Vec3> centred_velocities(const Snapshot& snapshot, const PathAxes& axes);

}  // namespace carom
