#include "particles/schedule/dilute/path_search.hpp"

#include <bit>
#include <span>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/dilute/path_search.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "core/mask_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, PathBlock::capacity>;
using Floats = hn::Vec<FloatTag>;
constexpr std::uint32_t lanes = hn::MaxLanes(FloatTag());

/// Marks the paths in one vector of a block that may come close enough to `own`. The straight line must pass within the
/// contact distance c, and the distance in the middle be at most c + v, whose square is less than 11 c^2 + 1.1 v^2.
template <int Dimensions>
HWY_INLINE hn::Mask<FloatTag> come_close(const Path& own, const PathBlock& block, std::uint32_t first) {
  const FloatTag tag;
  Floats squared_distance = hn::Zero(tag);
  Floats radial = hn::Zero(tag);
  Floats squared_speed = hn::Zero(tag);
  for (int axis = 0; axis < Dimensions; ++axis) {
    const Floats separation = hn::Set(tag, own.middle[axis]) - hn::Load(tag, &block.middle[axis][first]);
    const Floats velocity = hn::Set(tag, own.velocity[axis]) - hn::Load(tag, &block.velocity[axis][first]);
    squared_distance = hn::MulAdd(separation, separation, squared_distance);
    radial = hn::MulAdd(separation, velocity, radial);
    squared_speed = hn::MulAdd(velocity, velocity, squared_speed);
  }
  const Floats contact = hn::Set(tag, own.radius) + hn::Load(tag, &block.radius[first]);
  const Floats squared_contact = contact * contact;
  // The factor allows for the rounding of this test, whose two sides nearly cancel.
  const Floats gap = hn::MulSub(squared_distance, hn::Set(tag, 1 - 0x1p-19F), squared_contact);
  return hn::And(hn::Le(gap * squared_speed, hn::MulAdd(radial, radial, hn::Set(tag, 1e-30F))),
                 hn::Le(gap, hn::MulAdd(squared_speed, hn::Set(tag, 1.1F), squared_contact * hn::Set(tag, 10.0F))));
}

/// The cells are taken in one flat loop, since nested ones of two or three rounds each would be mispredicted.
template <int Dimensions>
void search(const PathCells& cells, PathProbe& probe) {
  // These are copies, which the compiler can keep in registers across the stores to `found`.
  const PathBlock* const blocks = cells.blocks.data();
  const PathCells::Link* const links = cells.links.data();
  const std::span<const PathProbe::Layer> along_x(probe.layers[0].data(), probe.layer_counts[0]);
  const std::span<const PathProbe::Layer> along_y(probe.layers[1].data(), probe.layer_counts[1]);
  const std::span<const PathProbe::Layer> along_z(probe.layers[2].data(), probe.layer_counts[2]);
  const hn::RebindToUnsigned<FloatTag> id_tag;
  const auto own_id = hn::Set(id_tag, probe.id);
  Path own = probe.path;

  for (std::size_t x = 0, y = 0, z = 0; z < along_z.size();) {
    own.middle = {along_x[x].place, along_y[y].place, along_z[z].place};
    std::uint32_t index = along_x[x].first_cell + along_y[y].first_cell + along_z[z].first_cell;
    do {
      const PathBlock& block = blocks[index];
      for (std::uint32_t first = 0; first < PathBlock::capacity; first += lanes) {
        const auto is_own = hn::RebindMask(FloatTag(), hn::Eq(hn::Load(id_tag, &block.id[first]), own_id));
        const auto close = hn::AndNot(is_own, come_close<Dimensions>(own, block, first));
        if (HWY_LIKELY(hn::AllFalse(FloatTag(), close))) continue;
        for (std::uint32_t bits = bits_of(FloatTag(), close); bits != 0; bits &= bits - 1)
          probe.found.push_back(block.id[first + static_cast<std::uint32_t>(std::countr_zero(bits))]);
      }
      index = links[index].next;
    } while (index != 0);

    const auto row_ends = static_cast<std::size_t>(++x == along_x.size());
    x &= row_ends - 1;
    y += row_ends;
    const auto layer_ends = static_cast<std::size_t>(y == along_y.size());
    y &= layer_ends - 1;
    z += layer_ends;
  }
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
