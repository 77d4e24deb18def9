#include "particles/schedule/dilute/path_search.hpp"

#include <bit>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/dilute/path_search.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, PathBlock::capacity>;
using Floats = hn::Vec<FloatTag>;
constexpr std::uint32_t lanes = hn::MaxLanes(FloatTag());

/// Marks the paths in one vector of a block that come close enough to `own`, from the time `from` on.
template <int Dimensions>
HWY_INLINE hn::Mask<FloatTag> come_close(const Path& own, float from, const PathBlock& block, std::uint32_t first) {
  const FloatTag tag;
  std::array<Floats, Dimensions> separation;
  std::array<Floats, Dimensions> velocity;
  Floats closing = hn::Zero(tag);
  Floats squared_speed = hn::Set(tag, 1e-30F);
  for (int axis = 0; axis < Dimensions; ++axis) {
    separation[axis] = hn::Set(tag, own.middle[axis]) - hn::Load(tag, &block.middle[axis][first]);
    velocity[axis] = hn::Set(tag, own.velocity[axis]) - hn::Load(tag, &block.velocity[axis][first]);
    closing = hn::NegMulAdd(separation[axis], velocity[axis], closing);
    squared_speed = hn::MulAdd(velocity[axis], velocity[axis], squared_speed);
  }
  const Floats closest = hn::Min(hn::Max(closing / squared_speed, hn::Set(tag, from)), hn::Set(tag, 1.0F));
  Floats squared_distance = hn::Zero(tag);
  for (int axis = 0; axis < Dimensions; ++axis) {
    const Floats offset = hn::MulAdd(velocity[axis], closest, separation[axis]);
    squared_distance = hn::MulAdd(offset, offset, squared_distance);
  }
  const Floats contact = hn::Set(tag, own.radius) + hn::Load(tag, &block.radius[first]);
  return hn::Le(squared_distance, contact * contact);
}

template <int Dimensions>
HWY_INLINE void search_cell(const Path& own, float from, const PathBlock* blocks, const PathCells::Link* links,
                            std::size_t index, std::vector<Index>& found) {
  const FloatTag tag;
  do {
    for (std::uint32_t first = 0; first == 0 || (lanes < PathBlock::capacity && first < links[index].count);
         first += lanes) {
      const auto close = come_close<Dimensions>(own, from, blocks[index], first);
      if (hn::AllFalse(tag, close)) continue;
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(tag, close, bytes.data());
      for (unsigned bits = bytes[0] | unsigned{bytes[1]} << 8U; bits != 0; bits &= bits - 1)
        found.push_back(blocks[index].id[first + static_cast<std::uint32_t>(std::countr_zero(bits))]);
    }
    index = links[index].next;
  } while (index != 0);
}

template <int Dimensions>
void search(const PathCells& cells, const PathProbe& shared_probe, std::vector<Index>& found) {
  // These are copies, which the compiler can keep in registers across the stores to `found`.
  const PathProbe probe = shared_probe;
  const std::array<std::int64_t, 3> counts = cells.counts;
  const std::array<float, 3> widths = cells.widths;
  const PathBlock* const blocks = cells.blocks.data();
  const PathCells::Link* const links = cells.links.data();

  Path own = probe.path;
  const auto along = [&](int axis, const auto& visit) HWY_ATTR {
    std::int64_t cell = probe.first_cell[axis];
    for (std::int64_t step = 0; step < probe.cell_counts[axis]; ++step) {
      own.middle[axis] = probe.path.middle[axis] - static_cast<float>(step) * widths[axis];
      visit(cell);
      cell = cell + 1 == counts[axis] ? 0 : cell + 1;
    }
  };
  along(2, [&](std::int64_t z) HWY_ATTR {
    along(1, [&](std::int64_t y) HWY_ATTR {
      along(0, [&](std::int64_t x) HWY_ATTR {
        const auto cell = static_cast<std::size_t>((z * counts[1] + y) * counts[0] + x);
        search_cell<Dimensions>(own, probe.from, blocks, links, cell, found);
      });
    });
  });
}

void choose_path_search(int dimensions, PathSearch& kernel) { kernel = dimensions == 2 ? search<2> : search<3>; }

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_path_search);

std::vector<PathSearch> path_searches(int dimensions) {
  return kernels_of<PathSearch>(HWY_DISPATCH_TABLE(choose_path_search), dimensions);
}

}  // namespace carom
#endif
