#pragma once

#include <cstdint>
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
  /// Takes the spins of all disks at a `time` that is not before the last. A disk's angle is zero in the first sample
  /// that has it. The disks' rising `ids` are needed only if disks come and go.
  void add_sample(double time, std::span<const Vec3> spins, std::span<const std::int32_t> ids);

  /// One byte for each disk: its angle in 256ths of a turn, anticlockwise from the x axis.
  [[nodiscard]] Json packed_angles() const;

 private:
  struct Disk {
    std::int32_t id = 0;
    double spin = 0;
    /// The angle in whole turns, from 0 to 1.
    double turns = 0;
  };

  double time_ = 0;
  std::vector<Disk> disks_;
};

}  // namespace carom::viewer
