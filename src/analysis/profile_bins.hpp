#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/ball_parts.hpp"
#include "carom/particles/system.hpp"
#include "collide/box_geometry.hpp"
#include "core/vector_math.hpp"
#include "core/workers.hpp"

namespace carom {

/// The bins of a profile in one sample: slabs that fill the room between the walls, or shells around a point.
class ProfileBins {
 public:
  struct Layout {
    std::size_t bins;
    /// With a centre, the bins are shells around it, out to `r_max`. Without one, they are slabs across `axis`.
    std::optional<Vec3> centre;
    double r_max;
    int axis;
  };

  /// The `geometry` must outlive the bins.
  ProfileBins(const Layout& layout, const BoxGeometry& geometry, const Bounds& room)
      : layout_(layout),
        geometry_(geometry),
        room_(room),
        start_(layout.centre ? 0 : room.low[layout.axis]),
        range_(layout.centre ? layout.r_max : room.size()[layout.axis]),
        width_(range_ / static_cast<double>(layout.bins)) {}

  /// Where the first bin begins, and how far the last ends from there.
  [[nodiscard]] double start() const { return start_; }
  [[nodiscard]] double range() const { return range_; }

  /// The bin at a coordinate along the axis, or at a distance from the centre. It is empty beyond the bins.
  [[nodiscard]] std::optional<std::size_t> bin_at(double place) const {
    if (place < start_ || place - start_ >= range_) return std::nullopt;
    return std::min(static_cast<std::size_t>((place - start_) / width_), layout_.bins - 1);
  }

  /// How far a place lies from the middle of a bin, in widths.
  [[nodiscard]] double place_within(std::size_t bin, double place) const {
    return (place - start_) / width_ - static_cast<double>(bin) - 0.5;
  }

  /// The volume of each bin between the walls, and the share of that which obstacles leave open.
  [[nodiscard]] std::vector<double> volumes() const;
  [[nodiscard]] std::vector<double> open_shares(Workers& workers) const;

  /// Calls `add(bin, volume)` for each part of the ball that lies in a bin.
  template <class Add>
  void cover(const Particle& ball, const Add& add) const {
    const int dimensions = geometry_.dimensions;
    if (!layout_.centre) {
      const double place = ball.position[layout_.axis] - start_;
      share_out(place, ball.radius, !geometry_.walled[layout_.axis], add,
                [&](double edge) { return volume_below(edge - place, ball.radius, dimensions); });
      return;
    }
    const Vec3 nearest = nearest_image(ball.position - *layout_.centre, geometry_);
    // A ball near half a period from the centre reaches in from the other side too.
    for (unsigned others = 0; others < 1U << static_cast<unsigned>(dimensions); ++others) {
      const double distance = distance_of_image(nearest, others);
      if (distance - ball.radius >= range_) continue;
      share_out(distance, ball.radius, false, add,
                [&](double edge) { return volume_within(edge, distance, ball.radius, dimensions); });
    }
  }

 private:
  /// The distance of the second nearest image along the axes whose bits are set in `others`.
  [[nodiscard]] double distance_of_image(Vec3 offset, unsigned others) const {
    if (geometry_.tilt != 0 && (others & 2U) != 0)
      offset[0] = std::remainder(offset[0] - (offset[1] > 0 ? geometry_.tilt : -geometry_.tilt), geometry_.period[0]);
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
      if ((others >> static_cast<unsigned>(axis) & 1U) != 0)
        offset[axis] = geometry_.walled[axis] ? never : geometry_.period[axis] - std::abs(offset[axis]);
    }
    return std::sqrt(squared_norm(offset));
  }

  /// Shares the volume of a ball at `place` among the bins. `volume_up_to(edge)` is the part below a bin's edge.
  template <class Add, class Volume>
  void share_out(double place, double radius, bool wraps, const Add& add, const Volume& volume_up_to) const {
    const auto bins = static_cast<std::int64_t>(layout_.bins);
    std::int64_t first = floor_to_integer((place - radius) / width_);
    std::int64_t last = floor_to_integer((place + radius) / width_);
    if (!wraps) {
      first = std::max<std::int64_t>(first, 0);
      last = std::min(last, bins - 1);
    }
    double below = volume_up_to(static_cast<double>(first) * width_);
    for (std::int64_t bin = first; bin <= last; ++bin) {
      const double up_to_next = volume_up_to(static_cast<double>(bin + 1) * width_);
      add(static_cast<std::size_t>(floor_mod(bin, bins)), up_to_next - std::exchange(below, up_to_next));
    }
  }

  Layout layout_;
  const BoxGeometry& geometry_;
  Bounds room_;
  double start_;
  double range_;
  double width_;
};

}  // namespace carom
