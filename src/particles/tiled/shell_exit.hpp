#pragma once

#include <algorithm>
#include <cmath>

#include "collide/flight.hpp"
#include "particles/tiled/shell_search.hpp"

namespace carom {

/// Where a particle is in its shell at some time. None of this affects the motion, so it need not be exact.
class PlaceInShell {
 public:
  PlaceInShell(const Flight& flight, const Shell& shell, float slack, double time, const Space& space)
      : time_(time),
        offset_(nearest_image(position_at(flight, time, space) - centre_of(shell), space)),
        velocity_(velocity_at(flight, time, space)),
        room_(double{shell.radius} - slack - flight.radius * space.reach) {}

  /// Whether the shell should grow. Under gravity, exit_time() can be far too early.
  [[nodiscard]] bool is_at_edge() const { return squared_norm(offset_) > 0.64 * room_ * room_; }

  /// A time no later than the particle's exit.
  [[nodiscard]] double exit_time(const Space& space) const {
    double room = room_;
    double horizon = never;
    if (space.has_gravity) {
      // The exact exit is a quartic's root. Instead, look only as far ahead as the path sags by half the room that is
      // left, and keep that much clear.
      const double sag = std::max(room_ - std::sqrt(squared_norm(offset_)), 0.0) / 2;
      horizon = std::sqrt(2 * sag / std::sqrt(squared_norm(space.gravity)));
      room -= sag;
    }
    const double squared_speed = squared_norm(velocity_);
    const double radial = dot(offset_, velocity_);
    const double discriminant = radial * radial + squared_speed * (room * room - squared_norm(offset_));
    const double delay = squared_speed > 0 ? (std::sqrt(std::abs(discriminant)) - radial) / squared_speed : never;
    return std::max(time_ + std::min(delay, horizon), next_instant(time_));
  }

 private:
  double time_;
  Vec3 offset_;
  Vec3 velocity_;
  double room_;
};

}  // namespace carom
