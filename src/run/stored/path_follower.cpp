#include "run/stored/path_follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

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
  for (std::size_t row = 0; row < places_.size(); ++row) {
    Particle& particle = frame.particles[row];
    const double periods = (places_[row][axis] - particle.position[axis]) / side;
    // A step of over half a side looks like a shorter one. Among many particles, some then seem to go over a quarter.
    if (const double step = std::abs(periods - std::round(periods)); step > 0.25) {
      throw InputError(fmt::format(
          "{}, frame {}: particle {} has moved by at least {:.2g} of the box along {}, and the file has no images, so "
          "{} cannot tell its path; store images or, in a dump, xu yu zu, or use frames that are closer together",
          name_, frame.number, row, step, axis_names[axis], analysis));
    }
    particle.image[axis] = static_cast<std::int32_t>(std::lround(periods));
  }
}

void PathFollower::unwrap(FittedFrame& frame, const std::string& analysis) {
  if (places_.empty()) has_images_ = frame.has_images;
  for (int axis = 0; axis < frame.box.dimensions && !places_.empty(); ++axis) {
    if (is_periodic(frame.box, axis) && !(has_images_[axis] && frame.has_images[axis]))
      unwrap_along(axis, frame, analysis);
  }
  places_.resize(frame.particles.size());
  std::ranges::transform(frame.particles, places_.begin(),
                         [&](const Particle& particle) { return unwrapped_position(particle, frame.box); });
}

}  // namespace carom
