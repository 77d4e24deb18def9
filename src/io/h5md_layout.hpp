#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace carom {

/// What each frame holds of every particle.
struct FrameFields {
  bool position = true;
  bool velocity = true;
  bool image = true;
  bool single_precision = false;

  [[nodiscard]] double frame_bytes(double particles) const {
    constexpr double box_and_observables = 200;
    const int real_bytes = single_precision ? 4 : 8;
    return box_and_observables +
           3 * particles * ((position ? real_bytes : 0) + (velocity ? real_bytes : 0) + (image ? 4 : 0));
  }
};

/// Roughly, in bytes: the frames, the constant properties and the final state.
inline double h5md_size(const FrameFields& fields, double particles, double frames) {
  return 1e5 + frames * fields.frame_bytes(particles) + 80 * particles;
}

struct H5mdLayout {
  FrameFields fields;
  /// The file cannot take more.
  std::uint64_t planned_frames = 1;
  std::vector<std::string> species_names;
  /// The resolved scenario.
  std::string config;
};

}  // namespace carom
