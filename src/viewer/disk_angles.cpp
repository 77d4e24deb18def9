#include "viewer/disk_angles.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

#include "viewer/page.hpp"

namespace carom::viewer {

void DiskAngles::add_sample(double time, std::span<const Vec3> spins, std::span<const std::int32_t> ids) {
  const double duration = time - std::exchange(time_, time);
  const std::vector<Disk> before = std::exchange(disks_, std::vector<Disk>(spins.size()));
  auto earlier = before.begin();
  for (std::size_t row = 0; row < spins.size(); ++row) {
    Disk& disk = disks_[row];
    disk = {.id = row < ids.size() ? ids[row] : static_cast<std::int32_t>(row), .spin = spins[row][2]};
    while (earlier != before.end() && earlier->id < disk.id) ++earlier;
    if (earlier == before.end() || earlier->id != disk.id) continue;
    const double turns = earlier->turns + (earlier->spin + disk.spin) / 2 * duration / (2 * std::numbers::pi);
    // A damaged file may hold any number.
    if (std::isfinite(turns)) disk.turns = turns - std::floor(turns);
  }
}

Json DiskAngles::packed_angles() const {
  std::vector<std::uint8_t> levels(disks_.size());
  std::ranges::transform(disks_, levels.begin(), [](const Disk& disk) {
    return static_cast<std::uint8_t>(std::lround(256 * disk.turns) % 256);
  });
  return packed(levels);
}

}  // namespace carom::viewer
