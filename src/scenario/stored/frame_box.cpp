#include "scenario/stored/frame_box.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "carom/core/error.hpp"
#include "core/vector_math.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/box_reader.hpp"
#include "scenario/particles/file_box.hpp"

namespace carom {
namespace {

Bounds bounds_of_centres(std::span<const Particle> particles) {
  if (particles.empty()) return {};
  Bounds bounds{particles.front().position, particles.front().position};
  for (const Particle& particle : particles) bounds = enclosing(bounds, particle.position);
  return bounds;
}

std::string where_centres_lie(const FittedFrame& frame) {
  const Bounds centres = bounds_of_centres(frame.particles);
  const auto axes = static_cast<std::size_t>(frame.box.dimensions);
  return fmt::format("The centres lie from [{:.6g}] to [{:.6g}]", fmt::join(std::span(centres.low).first(axes), ", "),
                     fmt::join(std::span(centres.high).first(axes), ", "));
}

bool are_in_one_plane(std::span<const Particle> particles) {
  const Vec3 extent = bounds_of_centres(particles).size();
  return extent[2] <= 1e-6 * std::max(extent[0], extent[1]);
}

}  // namespace

FrameBox::FrameBox(const Setting& root, StartFile& first, const std::string& name)
    : root_(root),
      guesses_dimensions_(!scenario_gives_dimensions(root) && !first.dimensions),
      has_own_boundary_(root["box"].has("boundary")),
      file_boundary_(first.boundary),
      box_(read_file_box(root, first, name, first.notes)) {
  if (box_.dimensions == 3 && !first.has_z)
    throw InputError(fmt::format("{} has no z, and the box has three dimensions; set box.dimensions = 2", name));
  if (box_.dimensions == 2 && !are_in_one_plane(first.particles))
    first.notes.push_back(name + ": the box has two dimensions, so the particles are projected along z");
  if (const auto origin = root["start"].find("origin")) origin_ = origin->vector(box_.dimensions);
  const auto fraction = root["box"].find("packing_fraction");
  if (fraction && first.size) fraction->refuse("the file has a box, and stored frames are not scaled. Leave it out");
  if (!fraction && root["box"].has("size")) size_ = root["box"]["size"].vector(box_.dimensions);
}

void FrameBox::flatten(const std::string& place, FittedFrame& frame) const {
  if (guesses_dimensions_ && !are_in_one_plane(frame.particles)) {
    throw InputError(fmt::format(
        "{}: the particles have left the plane that made them disks in the first frame; set box.dimensions = 3",
        place));
  }
  for (Particle& particle : frame.particles) particle.position[2] = particle.velocity[2] = 0;
}

Vec3 FrameBox::size_of(const StartFile& file, const std::string& place, const FittedFrame& frame) {
  if (!size_ && root_["box"].has("packing_fraction")) {
    if (!frame.has_radii)
      root_["box"]["packing_fraction"].refuse("the file gives no radii. Set species.0.radius too, or box.size instead");
    double filled = 0;
    for (const Particle& particle : frame.particles) filled += ball_volume(particle.radius, box_.dimensions);
    size_ = read_box_size(root_["box"], box_.dimensions, filled, std::nullopt);
  }
  Vec3 size = size_.value_or(file.size.value_or(Vec3{}));
  if (box_.dimensions == 2) size[2] = 0;
  for (int axis = 0; axis < box_.dimensions; ++axis) {
    if (size[axis] >= smallest_magnitude && size[axis] <= largest_magnitude) continue;
    throw InputError(fmt::format(
        "{} gives {}; set box.size, and start.origin and box.boundary = \"walls\" unless the box is periodic. {}",
        place, file.size ? fmt::format("a box whose side along {} is {}", axis_names[axis], size[axis]) : "no box",
        where_centres_lie(frame)));
  }
  return size;
}

/// Other programs let a centre stray a little beyond a side that is not periodic. An open side follows the centres, and
/// any other may be passed by a radius, or by half the mean spacing if that is more.
void FrameBox::enclose(const StartFile& file, const std::string& place, Vec3& origin, FittedFrame& frame) const {
  const Bounds centres = bounds_of_centres(frame.particles);
  Vec3& size = frame.box.size;
  const double spacing =
      cube_side(volume_of(size, box_.dimensions) / static_cast<double>(frame.particles.size()), size, box_.dimensions);
  const double margin = std::max(spacing / 2, std::ranges::max(frame.particles, {}, &Particle::radius).radius);
  for (int axis = 0; axis < box_.dimensions; ++axis) {
    const double below = origin[axis] - centres.low[axis];
    const double above = centres.high[axis] - origin[axis] - size[axis];
    const bool may_follow = !size_ && !origin_ && is_walled(box_, axis);
    const double lowered = may_follow && file.is_open[axis][0] ? std::max(below, 0.0) : 0;
    const double raised = may_follow && file.is_open[axis][1] ? std::max(above, 0.0) : 0;
    // An image must fit in 32 bits.
    if (std::max(below - lowered, above - raised) > (is_walled(box_, axis) ? margin : 1e9 * size[axis])) {
      throw InputError(fmt::format(
          "{}: particles lie outside the box, which reaches from {:.6g} to {:.6g} along {}; set start.origin and "
          "box.size, or box.boundary = \"periodic\" if it has no walls. {}",
          place, origin[axis], origin[axis] + size[axis], axis_names[axis], where_centres_lie(frame)));
    }
    origin[axis] -= lowered;
    size[axis] += lowered + raised;
  }
}

void FrameBox::place(const StartFile& file, const std::string& place, FittedFrame& frame) {
  if (!has_own_boundary_ && file.boundary != file_boundary_) {
    throw InputError(fmt::format(
        "{}: other sides are periodic than in the first frame; choose frames of one kind with --frames", place));
  }
  if (box_.dimensions == 2) flatten(place, frame);
  frame.box = box_;
  frame.box.size = size_of(file, place, frame);
  if (is_periodic(box_, 0) && is_periodic(box_, 1)) frame.box.tilt = file.tilt;
  Vec3 origin = origin_.value_or(file.origin);
  if (box_.dimensions == 2) origin[2] = 0;
  const bool has_moving_walls = file.walls && !size_ && !origin_;
  if (!has_moving_walls && !frame.particles.empty()) enclose(file, place, origin, frame);
  frame.walls = has_moving_walls ? *file.walls : Bounds{{}, frame.box.size};
  if (box_.dimensions == 2) frame.walls.high[2] = 0;

  const BoxGeometry geometry = geometry_of(frame.box);
  for (Particle& particle : frame.particles) {
    particle.position = particle.position - origin;
    for (int axis = 0; axis < 3; ++axis) particle.image[axis] = is_periodic(box_, axis) ? particle.image[axis] : 0;
    wrap_into_box(particle.position, particle.image, geometry);
  }
}

}  // namespace carom
