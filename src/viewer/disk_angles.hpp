#pragma once

#include <optional>
#include <span>
#include <vector>

#include "carom/core/vec3.hpp"
#include "run/report.hpp"

namespace carom::viewer {

/// The angle through which each disk has turned, for the mark that the page draws on it. The engine keeps no
/// orientation, so the angles are integrated from samples of the spins by the trapezoid rule. They are exact only while
/// a spin stays constant from one sample to the next.
class DiskAngles {
 public:
  /// Takes the spins of all disks at a `time` that is not before the last. The angles are zero at the first sample.
  void add_sample(double time, std::span<const Vec3> spins);

  /// One byte for each disk: its angle in 256ths of a turn, anticlockwise from the x axis.
  [[nodiscard]] Json packed_angles() const;

 private:
  std::optional<double> time_;
  std::vector<double> spins_;
  /// The angles in whole turns, from 0 to 1.
  std::vector<double> turns_;
};

}  // namespace carom::viewer
