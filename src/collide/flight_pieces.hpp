#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "carom/particles/system.hpp"
#include "collide/flight.hpp"

// How a search for obstacles finds the places, and the periodic images, that a flight passes.
namespace carom {

/// Calls `visit(shift)` for each periodic image of the cuboid `body` that reaches into the cuboid `place`.
template <class Visit>
void for_images_in(const Bounds& place, const Bounds& body, const BoxGeometry& geometry, const Visit& visit) {
  std::array<std::int64_t, 3> least{};
  std::array<std::int64_t, 3> most{};
  for (int axis = 0; axis < geometry.dimensions; ++axis) {
    if (geometry.walled[axis] && (place.high[axis] < body.low[axis] || place.low[axis] > body.high[axis])) return;
    least[axis] = -floor_to_integer((body.high[axis] - place.low[axis]) * geometry.inverse_period[axis]);
    most[axis] = floor_to_integer((place.high[axis] - body.low[axis]) * geometry.inverse_period[axis]);
  }
  for (std::int64_t x = least[0]; x <= most[0]; ++x) {
    for (std::int64_t y = least[1]; y <= most[1]; ++y) {
      for (std::int64_t z = least[2]; z <= most[2]; ++z)
        visit(Vec3{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)});
    }
  }
}

/// Cuts a flight into pieces of about the length `stride_at(place)`, and calls `visit(swept, begin, end)` with the
/// cuboid that the ball sweeps between those two times. It goes from `from` to the earlier of `until` and `first_hit`,
/// which `visit` may lower.
template <class Stride, class Visit>
void follow_flight(const Flight& flight, double from, double until, const double& first_hit,
                   const EpochParameters& epoch, const Stride& stride_at, const Visit& visit) {
  const double radius = flight.radius * epoch.reach;
  for (double time = from;;) {
    const Vec3 begin = position_at(flight, time, epoch);
    const double speed = std::sqrt(squared_norm(velocity_at(flight, time, epoch)));
    const double stride = std::max(radius, stride_at(begin));
    const double duration = 2 * stride / (speed + std::sqrt(speed * speed + 2 * epoch.gravity_size * stride));
    const double limit = std::max(std::min(until, first_hit), time);
    const double later = std::min(std::max(time + duration, next_instant(time)), limit);
    const double elapsed = duration < never ? later - time : 0;
    const Vec3 end = position_at(flight, time + elapsed, epoch);

    // The cuboid is enlarged by the sag of the arc under gravity, and by what rounding could add.
    Vec3 margin{};
    for (int axis = 0; axis < 3; ++axis) {
      margin[axis] = 1.001 * radius + std::abs(epoch.gravity[axis]) * elapsed * elapsed / 8 +
                     1e-12 * (std::abs(begin[axis]) + stride);
    }
    visit(Bounds{per_axis_min(begin, end) - margin, per_axis_max(begin, end) + margin}, time, later);
    if (later >= std::min(until, first_hit)) return;
    time = later;
  }
}

}  // namespace carom
