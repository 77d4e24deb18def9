#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "scenario/stored/fitted_frame.hpp"

namespace carom {

/// Makes sure that successive frames hold the same particles in the same order, and counts their crossings of the box
/// where the file does not. The functions throw InputError, which names the `analysis` that needs this.
class PathFollower {
 public:
  /// `name` is that of the file.
  explicit PathFollower(std::string name) : name_(std::move(name)) {}

  void require_same_particles(const FittedFrame& frame, const std::string& analysis);

  /// Along an axis without images, each particle is taken to have come the shortest way from the frame before. Where
  /// that is in doubt, coordinates that have never been wrapped and have spread beyond the box are taken as they are.
  /// The `strain` is that of a shear flow since the frame before.
  void unwrap(FittedFrame& frame, double strain, const std::string& analysis);

  /// How far along x the shear flow has carried each particle, up to the frame that was last unwrapped. It is empty
  /// until there has been any strain.
  [[nodiscard]] const std::vector<double>& carried() const { return carried_; }

  [[nodiscard]] bool has_inferred_images() const { return has_inferred_images_; }
  [[nodiscard]] bool is_unwrapped() const { return is_unwrapped_; }

 private:
  void unwrap_along(int axis, FittedFrame& frame, const std::string& analysis);
  void require_known_flow(const FittedFrame& frame, double strain, const std::string& analysis) const;

  std::string name_;
  bool has_begun_ = false;
  std::vector<std::int64_t> ids_;
  /// Whether the first frame had images along each axis.
  std::array<bool, 3> has_images_{};
  bool has_inferred_images_ = false;
  /// Whether the shortest way has ever differed from the step in the file's own coordinates.
  bool has_seen_wrapping_ = false;
  bool is_unwrapped_ = false;
  /// The unwrapped positions in the frame before.
  std::vector<Vec3> places_;
  std::vector<double> carried_;
};

}  // namespace carom
