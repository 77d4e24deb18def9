#include "viewer/disk_angles.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "viewer/page.hpp"

namespace carom::viewer {

void DiskAngles::add_sample(double time, std::span<const Vec3> spins) {
  const double duration = time - time_.value_or(time);
  time_ = time;
  spins_.resize(spins.size());
  turns_.resize(spins.size());
  for (std::size_t id = 0; id < spins.size(); ++id) {
    const double turns = turns_[id] + (spins_[id] + spins[id][2]) / 2 * duration / (2 * std::numbers::pi);
    // A damaged file may hold any number.
    if (std::isfinite(turns)) turns_[id] = turns - std::floor(turns);
    spins_[id] = spins[id][2];
  }
}

Json DiskAngles::packed_angles() const {
  std::vector<std::uint8_t> levels(turns_.size());
  std::ranges::transform(turns_, levels.begin(),
                         [](double turns) { return static_cast<std::uint8_t>(std::lround(256 * turns) % 256); });
  return packed(levels);
}

}  // namespace carom::viewer
