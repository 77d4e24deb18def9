#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "collide/flight.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

/// A rough copy of a flight at one moment, for a conservative broad phase. It has half the bytes of a Flight, so a
/// vector holds twice as many, and it is in the units of a SketchScale.
///
/// Two sketches give a time before which their particles cannot touch, as long as both are inside their shells at that
/// moment and at the contact. Sketches thus rule pairs out, but never decide an event.
struct alignas(32) Sketch {
  /// The position counts steps, of which 2^32 make a period. So a difference wraps to the nearest image by itself.
  std::array<std::uint32_t, 3> position;
  float time;
  std::array<float, 3> velocity;
  /// The radius is enlarged by more than all rounding can amount to. That of a sleeper has a minus sign.
  float radius;
};

/// The units of all sketches between two builds. They are chosen so that no square of a length or a speed leaves the
/// range of a float, whatever units the user has.
struct SketchScale {
  /// The relative allowance on a radius and on a squared distance. Rounding comes to at most an eighth of it.
  static constexpr float tolerance = 0x1p-18F;

  SketchScale() = default;

  /// For sketches from `origin` in time on, of particles that stay within `widest_margin` of their shells' centres.
  SketchScale(const EpochParameters& epoch, double origin, double top_speed, double widest_margin) : origin(origin) {
    per_length = 0x1p16 / longest_side(epoch.size, epoch.dimensions);
    per_time = top_speed * per_length;
    per_speed = top_speed > 0 ? 1 / top_speed : 0;
    time_unit = per_speed / per_length;
    per_radius = per_length * epoch.contacts.largest_factor() * (1 + tolerance);
    for (int axis = 0; axis < epoch.dimensions; ++axis) {
      // Along a walled axis, the span of the steps is four times the longest side, so that no difference wraps. The
      // same goes for y in a tilted box, where a scan must know which pairs lie across the side.
      const double span =
          epoch.period[axis] > 0 && (axis != 1 || !epoch.is_tilted) ? epoch.period[axis] : 0x1p18 / per_length;
      per_span[axis] = 1 / span;
      step[axis] = static_cast<float>(span * per_length * 0x1p-32);
      gravity[axis] = static_cast<float>(epoch.gravity[axis] * per_speed * time_unit);
    }
    blur = static_cast<float>(2 * std::ranges::max(step) + tolerance / 2 * widest_margin * per_length);
    first_scale = static_cast<float>(epoch.scale(origin));
    growth = static_cast<float>(epoch.growth * time_unit);
    if (!epoch.is_tilted) return;
    shear = {.length = static_cast<float>(epoch.period[0] * per_length),
             .height = static_cast<float>(epoch.period[1] * per_length),
             .tilt = static_cast<float>(least_tilt_at(origin, epoch) * per_length),
             .image_speed = static_cast<float>(epoch.image_speed * per_speed),
             .rate = static_cast<float>(epoch.shear_rate * time_unit)};
    // Periods are taken off in single precision, and the flow carries a shell up to a fraction of the height.
    blur += 0x1p-21F * (shear.length + shear.height);
  }

  /// The delay from a sketch's moment until `time`, in the sketches' unit of time.
  [[nodiscard]] double delay(const Sketch& sketch, double time) const {
    return (time - origin) * per_time - sketch.time;
  }

  std::array<float, 3> step{};
  std::array<float, 3> gravity{};
  /// What is added to every radius for the rounding of positions.
  float blur = 0;
  /// Radii are multiplied by `first_scale` + `growth` times a sketch's time.
  float first_scale = 1;
  float growth = 0;
  /// A tilted box: its periods along x and y, its tilt at the origin of time, and how that changes.
  struct Shear {
    float length = 0;
    float height = 0;
    float tilt = 0;
    float image_speed = 0;
    float rate = 0;
  } shear;

  double origin = 0;
  double per_length = 0;
  double per_time = 0;
  double time_unit = 0;
  double per_speed = 0;
  double per_radius = 0;
  /// The reciprocal of the length that 2^32 steps make, for each axis.
  Vec3 per_span{};
};

}  // namespace carom
