#include "particles/schedule/tiled/tiling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace carom {
namespace {

Zone zone_of(const TileCounts& place, const TileCounts& counts, float slack, float tilt, const EpochParameters& epoch) {
  Zone zone;
  if (counts[0] > 2) zone.tilt = tilt;
  for (int axis = 0; axis < epoch.dimensions; ++axis) {
    // With two tiles along an axis, no other tile of the same colour lies along it, so the zone needs no bound there.
    if (counts[axis] <= 2) continue;
    const double width = epoch.size[axis] / counts[axis];
    double low = (place[axis] - 0.5) * width;
    double high = (place[axis] + 1.5) * width;
    if (epoch.walled[axis]) {
      // Shells reach through the walls, so the zones next to a wall do too.
      if (place[axis] < 2) low = -epoch.size[axis];
      if (place[axis] + 2 >= counts[axis]) high = 2 * epoch.size[axis];
    } else {
      zone.period[axis] = static_cast<float>(epoch.period[axis]);
    }
    zone.middle[axis] = static_cast<float>(epoch.origin[axis] + (low + high) / 2);
    zone.half_width[axis] = static_cast<float>((high - low) / 2) - 2 * slack;
  }
  return zone;
}

}  // namespace

TileCounts cubic_tiles(double side, const EpochParameters& epoch) {
  TileCounts counts{1, 1, 1};
  for (int axis = 0; axis < epoch.dimensions; ++axis) {
    // Colours alternate, so a ring of tiles needs an even number.
    const int multiple = epoch.walled[axis] ? 1 : 2;
    counts[axis] = std::max(multiple * static_cast<int>(std::lround(epoch.size[axis] / side / multiple)), 1);
  }
  // In a tilted box, a zone can have bounds along x only if it lies on one side or the other along y.
  if (epoch.is_tilted && counts[1] <= 2) counts[0] = std::min(counts[0], 2);
  return counts;
}

TileCounts tiles_for_threads(int threads, double narrowest, const EpochParameters& epoch) {
  // The last axis is preferred, since a slab across it is one piece of memory. The axis of gravity comes last, since
  // the density varies along it.
  std::vector<int> axes(static_cast<std::size_t>(epoch.dimensions));
  std::iota(axes.rbegin(), axes.rend(), 0);
  std::ranges::stable_sort(axes, {}, [&](int axis) { return std::pair(epoch.gravity[axis] != 0, -epoch.size[axis]); });
  TileCounts counts{1, 1, 1};
  for (const int axis : axes) {
    const auto pairs = static_cast<int>(std::min<double>(threads, epoch.size[axis] / (2 * narrowest)));
    if (pairs < 2 || (axis == 0 && epoch.is_tilted && counts[1] <= 2)) continue;
    counts[axis] = 2 * pairs;
    threads /= pairs;
  }
  return counts;
}

void Tiling::build(const ShellGrid& grid, const TileCounts& counts, float slack, const EpochParameters& epoch,
                   const SortMemory& memory, Workers& workers) {
  Vec3 tiles_per_length{};
  for (int axis = 0; axis < epoch.dimensions; ++axis) tiles_per_length[axis] = counts[axis] / epoch.size[axis];

  const std::size_t slots = grid.size();
  const int tile_count = counts[0] * counts[1] * counts[2];
  starts_.resize(static_cast<std::size_t>(tile_count) + 1);
  residents_.resize(slots);
  if (tile_count == 1) {
    starts_ = {0, static_cast<Index>(slots)};
    std::iota(residents_.begin(), residents_.end(), Index{0});
  } else {
    workers.for_each(slots, [&](std::size_t slot) {
      const Shell shell = grid.shell(static_cast<Index>(slot));
      int tile = 0;
      for (int axis = 2; axis >= 0; --axis) {
        const double place =
            std::clamp((shell.centre[axis] - epoch.origin[axis]) * tiles_per_length[axis], 0.0, counts[axis] - 1.0);
        tile = tile * counts[axis] + static_cast<int>(place);
      }
      memory.keys[slot] = static_cast<Index>(tile);
    });
    sort_by_key(memory, starts_, residents_, workers);
  }

  for (std::vector<Tile>& tiles : by_colour_) tiles.clear();
  for (int tile = 0; tile < tile_count; ++tile) {
    const std::span residents(residents_.data() + starts_[tile], residents_.data() + starts_[tile + 1]);
    if (residents.empty()) continue;
    const TileCounts place{tile % counts[0], tile / counts[0] % counts[1], tile / counts[0] / counts[1]};
    const int colour = place[0] % 2 + 2 * (place[1] % 2) + 4 * (place[2] % 2);
    Tile& added =
        by_colour_[colour].emplace_back(Tile{zone_of(place, counts, slack, grid.tilt(), epoch), residents, {}, {}});
    for (int axis = 0; axis < epoch.dimensions; ++axis) {
      added.low.centre[axis] = static_cast<float>(epoch.origin[axis] + place[axis] / tiles_per_length[axis]);
      added.high.centre[axis] = static_cast<float>(epoch.origin[axis] + (place[axis] + 1) / tiles_per_length[axis]);
    }
  }
  for (std::vector<Tile>& tiles : by_colour_) {
    // In their own order, tiles tend to go to the thread that has them in its cache from the last window.
    const auto population = [](const Tile& tile) { return tile.residents.size(); };
    const auto [least, most] = std::ranges::minmax_element(tiles, {}, population);
    if (!tiles.empty() && 3 * population(*least) < 2 * population(*most))
      std::ranges::sort(tiles, std::greater(), population);
  }
}

}  // namespace carom
