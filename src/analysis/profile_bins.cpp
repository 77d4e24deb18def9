#include "analysis/profile_bins.hpp"

#include "analysis/open_room.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

std::vector<double> ProfileBins::volumes() const {
  BoxGeometry room = geometry_;
  room.size = room_.size();
  if (layout_.centre) return shell_volumes_in_box(*layout_.centre - room_.low, layout_.bins, width_, room);
  std::vector slabs(layout_.bins, volume_of(room.size, room.dimensions) / static_cast<double>(layout_.bins));
  return slabs;
}

std::vector<double> ProfileBins::open_shares(Workers& workers) const {
  const int dimensions = geometry_.dimensions;
  const auto point_in = [&](std::size_t bin, Vec3 fractions) {
    const auto inner = static_cast<double>(bin);
    if (!layout_.centre) {
      fractions[layout_.axis] = (inner + fractions[layout_.axis]) / static_cast<double>(layout_.bins);
      return room_.low + per_axis_product(fractions, room_.size());
    }
    const double volume = std::lerp(ball_volume(inner, dimensions), ball_volume(inner + 1, dimensions), fractions[1]);
    const double distance = width_ * portable_root(volume / ball_volume(1, dimensions), dimensions);
    return *layout_.centre + direction_at(fractions[0], fractions[2], dimensions) * distance;
  };
  return open_shares_of_bins(layout_.bins, point_in, geometry_, room_, workers);
}

}  // namespace carom
