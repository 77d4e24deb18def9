#pragma once

#include <array>
#include <cstdint>

#include "collide/flight.hpp"
#include "particles/geometry.hpp"

namespace carom {

/// A flight at one moment, in half the bytes and in the units of a SketchScale. Two sketches give a time before which
/// their particles cannot touch, as long as both are inside their shells at that moment and at the contact.
struct alignas(32) Sketch {
  /// In steps of which 2^32 make a period, so that a difference wraps to the nearest image by itself.
  std::array<std::uint32_t, 3> position;
  float time;
  std::array<float, 3> velocity;
  /// Enlarged by more than all rounding can amount to.
  float radius;
};

/// Units in which no square of a length or a speed leaves the range of a float.
class SketchScale {
 public:
  /// Of a radius, and of a squared distance. Rounding comes to at most an eighth of it.
  static constexpr float tolerance = 0x1p-18F;

  SketchScale() = default;

  /// For sketches from `origin` in time on, of particles that stay within `widest_margin` of their shells' centres.
  SketchScale(const Space& space, double origin, double top_speed, double widest_margin)
      : origin_(origin),
        per_length_(0x1p16 / longest_side(space.size, space.dimensions)),
        per_time_(top_speed * per_length_),
        per_speed_(top_speed > 0 ? 1 / top_speed : 0),
        time_unit_(per_speed_ / per_length_),
        per_radius_(per_length_ * space.contacts.largest_factor() * (1 + tolerance)) {
    double coarsest = 0;
    for (int axis = 0; axis < space.dimensions; ++axis) {
      // Between walls nothing may wrap. A side too thin for the steps has several images, which sketches do not serve.
      const double span = space.period[axis] > 0 ? space.period[axis] : 0x1p18 / per_length_;
      steps_per_length_[axis] = span * per_length_ > 0x1p-4 ? 0x1p32 / span : 0;
      step[axis] = static_cast<float>(span * per_length_ * 0x1p-32);
      gravity[axis] = static_cast<float>(space.gravity[axis] * per_speed_ * time_unit_);
      coarsest = std::max<double>(coarsest, step[axis]);
    }
    blur = static_cast<float>(2 * coarsest + tolerance / 2 * widest_margin * per_length_);
    first_scale = static_cast<float>(space.scale(origin));
    growth = static_cast<float>(space.growth * time_unit_);
  }

  /// At `time`, or a rounding earlier.
  [[nodiscard]] Sketch sketch(const Flight& flight, double time, const Space& space) const {
    Sketch sketch;
    sketch.time = static_cast<float>((time - origin_) * (per_time_ * (1 - 0x1p-23)));
    const double moment = origin_ + sketch.time * time_unit_;
    const Vec3 position = per_axis_product(position_at(flight, moment, space), steps_per_length_);
    const Vec3 velocity = velocity_at(flight, moment, space) * per_speed_;
    for (int axis = 0; axis < 3; ++axis) {
      sketch.position[axis] = static_cast<std::uint32_t>(static_cast<std::int64_t>(position[axis]));
      sketch.velocity[axis] = static_cast<float>(velocity[axis]);
    }
    sketch.radius = static_cast<float>(flight.radius * per_radius_) + blur;
    return sketch;
  }

  /// From a sketch's moment until `time`.
  [[nodiscard]] double delay(const Sketch& sketch, double time) const {
    return (time - origin_) * per_time_ - sketch.time;
  }

  std::array<float, 3> step{};
  std::array<float, 3> gravity{};
  /// What every radius has been given for the rounding of positions.
  float blur = 0;
  /// Radii are multiplied by `first_scale` + `growth` times a sketch's time.
  float first_scale = 1;
  float growth = 0;

 private:
  double origin_ = 0;
  double per_length_ = 0;
  double per_time_ = 0;
  double per_speed_ = 0;
  double time_unit_ = 0;
  double per_radius_ = 0;
  Vec3 steps_per_length_{};
};

}  // namespace carom
