#include "run/stored/path_follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Wrapped coordinates lie within one side of each other, wherever the box's origin is, or a little more if the program
/// wraps them only now and then.
bool spreads_beyond_box(const FittedFrame& frame, int axis) {
  const auto coordinate = [&](const Particle& particle) { return unwrapped_position(particle, frame.box)[axis]; };
  const auto [lowest, highest] = std::ranges::minmax(frame.particles, {}, coordinate);
  return coordinate(highest) - coordinate(lowest) > 1.25 * frame.box.size[axis];
}

}  // namespace

void PathFollower::require_same_particles(const FittedFrame& frame, const std::string& analysis) {
  if (frame.is_anonymous) {
    throw InputError(fmt::format(
        "{} has no ids, so {} cannot follow its particles from frame to frame; dump the column id", name_, analysis));
  }
  if (!std::exchange(has_begun_, true)) ids_ = frame.ids;
  if (frame.ids == ids_) return;
  throw InputError(fmt::format(
      "{}, frame {} has other ids than the first frame, and {} follows each particle; choose frames with --frames",
      name_, frame.number, analysis));
}

void PathFollower::unwrap_along(int axis, FittedFrame& frame, const std::string& analysis) {
  const double side = frame.box.size[axis];
  has_inferred_images_ = true;
  std::vector<std::int32_t> images(places_.size());
  for (std::size_t row = 0; row < places_.size(); ++row) {
    const Particle& particle = frame.particles[row];
    const double slid = axis == 0 ? particle.image[1] * frame.box.tilt : 0;
    const double periods = (places_[row][axis] - slid - particle.position[axis]) / side;
    // A step of over half a side looks like a shorter one. Among many particles, some then seem to go over a quarter.
    if (const double step = std::abs(periods - std::round(periods)); step > 0.25) {
      is_unwrapped_ = !has_seen_wrapping_ && spreads_beyond_box(frame, axis);
      if (is_unwrapped_) return;
      throw InputError(fmt::format(
          "{}, frame {}: particle {} has moved by at least {:.2g} of the box along {}, and the file has no images, so "
          "{} cannot tell its path; store images or, in a dump, xu yu zu, or use frames that are closer together",
          name_, frame.number, row, step, axis_names[axis], analysis));
    }
    images[row] = static_cast<std::int32_t>(std::lround(periods));
  }
  for (std::size_t row = 0; row < images.size(); ++row) {
    if (std::exchange(frame.particles[row].image[axis], images[row]) != images[row]) has_seen_wrapping_ = true;
  }
}

void PathFollower::require_known_flow(const FittedFrame& frame, double strain, const std::string& analysis) const {
  if (strain == 0) return;
  if (!(has_images_[0] && has_images_[1] && frame.has_images[0] && frame.has_images[1])) {
    throw InputError(
        fmt::format("{} is sheared and has no images, so {} cannot tell its paths; store images too", name_, analysis));
  }
  // The height of a particle that diffuses strays from the straight line between two frames. That adds strain^2 / 12 to
  // the mean square along x, which this limit keeps to 2 %.
  constexpr double largest_strain = 0.5;
  if (std::abs(strain) <= largest_strain * (1 + 1e-6)) return;
  throw InputError(fmt::format(
      "{}, frame {} is a strain of {:.3g} after the one before, so {} cannot tell how far the flow has carried each "
      "particle; use frames that are a strain of at most {} apart, or measure it in the run",
      name_, frame.number, std::abs(strain), analysis, largest_strain));
}

void PathFollower::unwrap(FittedFrame& frame, double strain, const std::string& analysis) {
  if (places_.empty()) {
    has_images_ = frame.has_images;
  } else {
    require_known_flow(frame, strain, analysis);
    // In a tilted box, a crossing along y shifts x.
    for (const int axis : frame.box.tilt != 0 ? std::array{1, 0, 2} : std::array{0, 1, 2}) {
      if (!is_unwrapped_ && is_periodic(frame.box, axis) && !(has_images_[axis] && frame.has_images[axis]))
        unwrap_along(axis, frame, analysis);
    }
  }
  if (strain != 0) carried_.resize(places_.size());
  for (std::size_t row = 0; row < carried_.size(); ++row) {
    const Vec3 halfway = (places_[row] + unwrapped_position(frame.particles[row], frame.box)) * 0.5;
    carried_[row] += flow_at(halfway, frame.box, strain)[0];
  }
  places_.resize(frame.particles.size());
  std::ranges::transform(frame.particles, places_.begin(),
                         [&](const Particle& particle) { return unwrapped_position(particle, frame.box); });
}

}  // namespace carom
