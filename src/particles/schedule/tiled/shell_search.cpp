#include "particles/schedule/tiled/shell_search.hpp"

#include <limits>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/tiled/shell_search.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "core/mask_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, shell_padding>;
using IndexTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
constexpr Index lanes = hn::MaxLanes(FloatTag());

#if HWY_TARGET == HWY_AVX2
/// For each mask of eight bits, the numbers of its set bits. Highway 1.0's CompressStore has a table like it, which
/// GCC copies to the stack at every call.
constexpr auto set_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    std::size_t count = 0;
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if ((mask >> bit & 1U) != 0) table[mask][count++] = bit;
    }
  }
  return table;
}();

HWY_INLINE hn::Vec<IndexTag> compress(hn::Vec<IndexTag> values, hn::Mask<IndexTag> mask) {
  const IndexTag tag;
  const auto order =
      hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::uint8_t, IndexTag>(), set_bits[bits_of(tag, mask)].data()));
  return hn::TableLookupLanes(values, hn::IndicesFromVec(tag, order));
}
#else
HWY_INLINE hn::Vec<IndexTag> compress(hn::Vec<IndexTag> values, hn::Mask<IndexTag> mask) {
  return hn::Compress(values, mask);
}
#endif

/// Moves each of the `places` by whole periods, to where it is nearest to `middle`.
HWY_INLINE Floats nearest_to(Floats middle, Floats places, Floats period, Floats inverse_period) {
  const Floats bias = hn::Set(FloatTag(), rounding_bias<float>);
  return hn::NegMulAdd(hn::MulAdd(places - middle, inverse_period, bias) - bias, period, places);
}

/// By how much the image along x is shifted, for candidates that are so far above their probe.
HWY_INLINE Floats slid_by(Floats heights, const Candidates& candidates) {
  const FloatTag tag;
  const Floats bias = hn::Set(tag, rounding_bias<float>);
  return (hn::MulAdd(heights, hn::Set(tag, candidates.inverse_period[1]), bias) - bias) * hn::Set(tag, candidates.tilt);
}

template <int Dimensions>
void gather(const Shell* shells, std::span<const SlotRun> runs, Candidates& candidates) {
  const FloatTag tag;
  const std::array columns{candidates.centre[0].data(), candidates.centre[1].data(), candidates.centre[2].data(),
                           candidates.radius.data()};
  Index* const slots = candidates.slot.data();
  const bool is_tilted = candidates.tilt != 0;
  std::size_t count = 0;
  for (const SlotRun run : runs) {
    for (Index first = run.begin; first < run.end; first += lanes) {
      std::array<Floats, 4> fields;
      hn::LoadInterleaved4(tag, reinterpret_cast<const float*>(shells + first), fields[0], fields[1], fields[2],
                           fields[3]);
      if (is_tilted) [[unlikely]]
        fields[0] = fields[0] - slid_by(fields[1] - hn::Set(tag, candidates.middle[1]), candidates);
      for (int axis = 0; axis < Dimensions; ++axis) {
        const Floats place =
            nearest_to(hn::Set(tag, candidates.middle[axis]), fields[axis], hn::Set(tag, candidates.period[axis]),
                       hn::Set(tag, candidates.inverse_period[axis]));
        hn::StoreU(place, tag, columns[axis] + count);
      }
      hn::StoreU(fields[3], tag, columns[3] + count);
      hn::StoreU(hn::Iota(IndexTag(), 0) + hn::Set(IndexTag(), first), IndexTag(), slots + count);
      count += std::min(run.end - first, lanes);
    }
  }
  // The last vector is padded with radii of NaN, which overlap nothing.
  hn::StoreU(hn::Set(tag, std::numeric_limits<float>::quiet_NaN()), tag, candidates.radius.data() + count);
  candidates.count = count;
}

template <int Dimensions, bool Wraps>
HWY_INLINE std::size_t find_among(const Candidates& candidates, const Shell probe, float inner_radius, Index skipped,
                                  Index* found) {
  const FloatTag tag;
  const IndexTag index_tag;
  // These are copies, which the compiler can keep in registers across the stores to `found`.
  const std::array centres{candidates.centre[0].data(), candidates.centre[1].data(), candidates.centre[2].data()};
  const float* const radii = candidates.radius.data();
  const Index* const slots = candidates.slot.data();
  const std::size_t total = candidates.count;

  std::size_t count = 0;
  for (std::size_t first = 0; first < total; first += lanes) {
    Floats squared_distance = hn::Zero(tag);
    for (int axis = 0; axis < Dimensions; ++axis) {
      // NOLINTNEXTLINE(misc-const-correctness): another instance of the template changes it.
      Floats offset = hn::LoadU(tag, centres[axis] + first) - hn::Set(tag, probe.centre[axis]);
      if constexpr (Wraps) {
        if (axis == 0)
          offset = offset - slid_by(hn::LoadU(tag, centres[1] + first) - hn::Set(tag, probe.centre[1]), candidates);
        offset = nearest_to(hn::Zero(tag), offset, hn::Set(tag, candidates.period[axis]),
                            hn::Set(tag, candidates.inverse_period[axis]));
      }
      squared_distance = hn::MulAdd(offset, offset, squared_distance);
    }
    const Floats radius = hn::LoadU(tag, radii + first);
    const Floats reach = radius + hn::Set(tag, probe.radius);
    auto overlaps = hn::Lt(squared_distance, reach * reach);
    if (inner_radius > 0) {
      const Floats inner_reach = radius + hn::Set(tag, inner_radius);
      overlaps = hn::And(overlaps, hn::Ge(squared_distance, inner_reach * inner_reach));
    }
    const auto slot = hn::LoadU(index_tag, slots + first);
    const auto wanted = hn::AndNot(hn::Eq(slot, hn::Set(index_tag, skipped)), hn::RebindMask(index_tag, overlaps));
    hn::StoreU(compress(slot, wanted), index_tag, found + count);
    count += hn::CountTrue(index_tag, wanted);
  }
  return count;
}

template <int Dimensions>
std::size_t find_overlaps(const Candidates& candidates, const Shell& probe, float inner_radius, Index skipped,
                          Index* found) {
  return candidates.wraps ? find_among<Dimensions, true>(candidates, probe, inner_radius, skipped, found)
                          : find_among<Dimensions, false>(candidates, probe, inner_radius, skipped, found);
}

void choose_search_kernels(int dimensions, SearchKernels& kernels) {
  kernels = dimensions == 2 ? SearchKernels{gather<2>, find_overlaps<2>} : SearchKernels{gather<3>, find_overlaps<3>};
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_search_kernels);

std::vector<SearchKernels> search_kernels(int dimensions) {
  return kernels_of<SearchKernels>(HWY_DISPATCH_TABLE(choose_search_kernels), dimensions);
}

}  // namespace carom
#endif
