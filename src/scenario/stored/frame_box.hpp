#pragma once

#include <array>
#include <optional>
#include <string>

#include "formats/start_file.hpp"
#include "scenario/schema/setting.hpp"
#include "scenario/stored/fitted_frame.hpp"

namespace carom {

/// Finds the box of each stored frame, from the file and from [box] and start.origin. Unlike a start, a frame may have
/// balls that reach through a wall, and a box of its own. Every function throws InputError, which begins with `place`.
class FrameBox {
 public:
  /// The `first` frame settles the dimensions and the boundary, and gets the notes on that.
  FrameBox(const Setting& root, StartFile& first, const std::string& name);

  [[nodiscard]] int dimensions() const { return box_.dimensions; }

  /// Sets the box and the walls of a `frame` that has taken over the particles of the `file`, and wraps them into it.
  void place(const StartFile& file, const std::string& place, FittedFrame& frame);

 private:
  void flatten(const std::string& place, FittedFrame& frame) const;
  [[nodiscard]] Vec3 size_of(const StartFile& file, const std::string& place, const FittedFrame& frame);
  void enclose(const StartFile& file, const std::string& place, Vec3& origin, FittedFrame& frame) const;

  Setting root_;
  /// Whether only the first frame's positions have made the particles disks.
  bool guesses_dimensions_;
  bool has_own_boundary_;
  std::optional<std::array<Boundary, 3>> file_boundary_;
  /// It has no size.
  Box box_;
  /// These are set if the keys give them.
  std::optional<Vec3> origin_;
  std::optional<Vec3> size_;
};

}  // namespace carom
