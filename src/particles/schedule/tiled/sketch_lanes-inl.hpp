// Sketches in the lanes of a vector register. A source file that Highway compiles for several instruction sets includes
// this once for each, after highway.h, so it has no include guard.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "particles/schedule/tiled/sketch.hpp"
#include "particles/state/event.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Half a sketch for each lane: three coordinates, and the time or the radius.
template <class Tag>
using HalfSketches = std::array<hn::Vec<Tag>, 4>;

#if HWY_TARGET == HWY_SCALAR
template <class Tag>
HWY_INLINE std::array<HalfSketches<Tag>, 2> load_sketches(Tag /*tag*/, const Sketch* sketches, const Index* list) {
  return std::bit_cast<std::array<HalfSketches<Tag>, 2>>(sketches[*list]);
}
#else
/// Loads both halves of every fourth sketch in a list.
template <class Tag>
HWY_INLINE std::array<hn::Vec<Tag>, 2> load_every_fourth(Tag tag, const Sketch* sketches, const Index* list) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    const auto* row = reinterpret_cast<const float*>(&sketches[*list]);
    return {hn::Load(tag, row), hn::Load(tag, row + 4)};
  } else {
    const hn::Half<Tag> half;
    const auto lower = load_every_fourth(half, sketches, list);
    const auto upper = load_every_fourth(half, sketches, list + hn::MaxLanes(half));
    return {hn::Combine(tag, upper[0], lower[0]), hn::Combine(tag, upper[1], lower[1])};
  }
}

template <class Tag>
HWY_INLINE HalfSketches<Tag> transposed(Tag tag, const HalfSketches<Tag>& row) {
  const hn::Repartition<std::uint64_t, Tag> wide;
  const auto low_01 = hn::BitCast(wide, hn::InterleaveLower(tag, row[0], row[1]));
  const auto low_23 = hn::BitCast(wide, hn::InterleaveLower(tag, row[2], row[3]));
  const auto high_01 = hn::BitCast(wide, hn::InterleaveUpper(tag, row[0], row[1]));
  const auto high_23 = hn::BitCast(wide, hn::InterleaveUpper(tag, row[2], row[3]));
  return {hn::BitCast(tag, hn::InterleaveLower(wide, low_01, low_23)),
          hn::BitCast(tag, hn::InterleaveUpper(wide, low_01, low_23)),
          hn::BitCast(tag, hn::InterleaveLower(wide, high_01, high_23)),
          hn::BitCast(tag, hn::InterleaveUpper(wide, high_01, high_23))};
}

/// Transposes sketches into lanes by loads and shuffles, which are several times faster than gather instructions.
template <class Tag>
HWY_INLINE std::array<HalfSketches<Tag>, 2> load_sketches(Tag tag, const Sketch* sketches, const Index* list) {
  HalfSketches<Tag> places;
  HalfSketches<Tag> motions;
  for (std::size_t k = 0; k < places.size(); ++k) {
    const auto halves = load_every_fourth(tag, sketches, list + k);
    places[k] = halves[0];
    motions[k] = halves[1];
  }
  return {transposed(tag, places), transposed(tag, motions)};
}
#endif

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
