#include "particles/tiled/sketch_scan.hpp"

#include <bit>
#include <cstring>
#include <limits>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/tiled/sketch_scan.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, list_padding>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
constexpr std::uint32_t lanes = hn::MaxLanes(FloatTag());

/// The bound of a neighbour that cannot be hit. Where vectors are emulated, the least of infinities is this too.
constexpr float miss = std::numeric_limits<float>::max();

/// Half a sketch for each lane: three coordinates, and the time or the radius.
using Half = std::array<Floats, 4>;

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Half load_half(const float* const* rows, std::size_t first) {
  std::array<float, 4> row;
  std::memcpy(row.data(), rows[0] + first, sizeof(row));
  return {Floats(row[0]), Floats(row[1]), Floats(row[2]), Floats(row[3])};
}
#else
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_every_fourth(Tag tag, const float* const* rows, std::size_t first) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::Load(tag, rows[0] + first);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_every_fourth(half, rows + hn::MaxLanes(half), first),
                       load_every_fourth(half, rows, first));
  }
}

/// By loads and shuffles, which are several times faster than gather instructions.
HWY_INLINE Half load_half(const float* const* rows, std::size_t first) {
  const FloatTag tag;
  const hn::Repartition<std::uint64_t, FloatTag> wide;
  Half row;
  for (std::size_t k = 0; k < row.size(); ++k) row[k] = load_every_fourth(tag, rows + k, first);
  const auto low_01 = hn::BitCast(wide, hn::InterleaveLower(tag, row[0], row[1]));
  const auto low_23 = hn::BitCast(wide, hn::InterleaveLower(tag, row[2], row[3]));
  const auto high_01 = hn::BitCast(wide, hn::InterleaveUpper(tag, row[0], row[1]));
  const auto high_23 = hn::BitCast(wide, hn::InterleaveUpper(tag, row[2], row[3]));
  return {hn::BitCast(tag, hn::InterleaveLower(wide, low_01, low_23)),
          hn::BitCast(tag, hn::InterleaveUpper(wide, low_01, low_23)),
          hn::BitCast(tag, hn::InterleaveLower(wide, high_01, high_23)),
          hn::BitCast(tag, hn::InterleaveUpper(wide, high_01, high_23))};
}
#endif

HWY_INLINE std::uint32_t bits_of(hn::Mask<FloatTag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(FloatTag(), mask, bytes.data());
  std::uint16_t bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof(bits));
  return bits;
}

/// The squared distance less the squared contact distance is `gap` + 2 `radial` t + `curvature` t^2.
/// `Plain` leaves out gravity and growth.
template <int Dimensions, bool Plain>
HWY_INLINE Floats delay_bounds(const Sketch& own, const Half& place, const Half& motion, const SketchScale& scale) {
  const FloatTag tag;
  const hn::RebindToSigned<FloatTag> signed_tag;
  const Floats zero = hn::Zero(tag);
  const Floats elapsed = hn::Set(tag, own.time) - place[3];

  Floats squared_distance = zero;
  Floats radial = zero;
  Floats curvature = zero;
  // Of the velocities whose rounding is in the relative one.
  Floats squared_speeds = zero;
  for (int axis = 0; axis < Dimensions; ++axis) {
    const auto steps =
        hn::BitCast(signed_tag, hn::Set(WordTag(), own.position[axis]) - hn::BitCast(WordTag(), place[axis]));
    Floats separation =
        hn::NegMulAdd(motion[axis], elapsed, hn::ConvertTo(tag, steps) * hn::Set(tag, scale.step[axis]));
    Floats velocity = hn::Set(tag, own.velocity[axis]) - motion[axis];
    squared_speeds = hn::MulAdd(motion[axis], motion[axis], squared_speeds);
    if constexpr (!Plain) {
      const Floats gained = hn::Set(tag, scale.gravity[axis]) * elapsed;
      separation = hn::NegMulAdd(gained, elapsed * hn::Set(tag, 0.5F), separation);
      velocity = velocity - gained;
      squared_speeds = hn::MulAdd(gained, gained, squared_speeds);
    }
    squared_distance = hn::MulAdd(separation, separation, squared_distance);
    radial = hn::MulAdd(separation, velocity, radial);
    curvature = hn::MulAdd(velocity, velocity, curvature);
  }
  squared_speeds = squared_speeds + curvature;

  Floats contact = hn::Set(tag, own.radius) + motion[3];
  if constexpr (!Plain) {
    // Balls that shrink are taken to keep their size.
    const Floats swelling = contact * hn::Set(tag, std::max(scale.growth, 0.0F));
    contact = contact * hn::Set(tag, scale.first_scale + scale.growth * own.time);
    radial = hn::NegMulAdd(contact, swelling, radial);
    curvature = hn::NegMulAdd(swelling, swelling, curvature);
    squared_speeds = hn::MulAdd(swelling, swelling, squared_speeds);
  }
  const Floats gap =
      hn::Max(hn::NegMulAdd(contact, contact, squared_distance * hn::Set(tag, 1 - SketchScale::tolerance)), zero);
  const Floats discriminant = hn::NegMulAdd(curvature, gap, radial * radial);
  Floats closing = hn::Sqrt(discriminant) - radial;

  // A pair that has just collided is within the enlarged distance. It is ruled out if it parts beyond doubt.
  const Floats doubt = hn::MulAdd(contact, hn::Set(tag, SketchScale::tolerance), hn::Set(tag, 2 * scale.blur));
  auto parts = hn::Gt(radial * hn::Abs(radial), doubt * doubt * squared_speeds);
  if constexpr (!Plain) {
    parts = hn::And(parts, hn::Gt(curvature, zero));
    closing = hn::MulAdd(hn::Abs(radial), hn::Set(tag, SketchScale::tolerance), closing);  // It may have cancelled.
  }
  const Floats bound = gap / hn::Max(closing, hn::Set(tag, 1e-25F));
  return hn::IfThenElse(hn::Or(parts, hn::Lt(discriminant, zero)), hn::Set(tag, miss), bound);
}

template <int Dimensions, bool Plain>
std::size_t scan_sketches(const Slot* slots, const SketchScale& shared_scale, std::span<Scan> scans, float* bounds,
                          MaybeAhead* ahead) {
  const FloatTag tag;
  const WordTag word_tag;
  // A copy, which the compiler can keep in registers across the stores.
  const SketchScale scale = shared_scale;
  std::size_t ahead_count = 0;
  std::uint32_t bound_count = 0;
  for (std::uint32_t index = 0; index < scans.size(); ++index) {
    Scan& scan = scans[index];
    const Slot& own = slots[scan.slot];
    const Index* list = own.neighbours;
    const Index* const end = list + own.neighbour_count;
    scan.first_bound = bound_count;

    Floats least = hn::Set(tag, miss);
    Floats second = least;
    auto likeliest = hn::Set(word_tag, scan.slot);
    do {
      std::array<const float*, lanes> rows;
      for (std::size_t lane = 0; lane < lanes; ++lane) rows[lane] = reinterpret_cast<const float*>(slots + list[lane]);
      const Half place = load_half(rows.data(), 0);
      const Half motion = load_half(rows.data(), offsetof(Sketch, velocity) / sizeof(float));
      const auto neighbours = hn::Load(word_tag, list);
      const auto is_padding = hn::RebindMask(tag, hn::Eq(neighbours, hn::Set(word_tag, scan.slot)));
      const auto is_level = hn::RebindMask(tag, hn::Eq(neighbours, hn::Set(word_tag, scan.level_with)));

      const Floats bound = hn::IfThenElse(is_padding, hn::Set(tag, miss),
                                          delay_bounds<Dimensions, Plain>(own.sketch, place, motion, scale));
      hn::StoreU(bound, tag, bounds + bound_count);
      likeliest = hn::IfThenElse(hn::RebindMask(word_tag, hn::Lt(bound, least)), neighbours, likeliest);
      second = hn::Min(second, hn::Max(least, bound));
      least = hn::Min(least, bound);

      const std::uint32_t bits =
          bits_of(hn::AndNot(hn::Or(is_padding, is_level), hn::Ge(place[3], hn::Set(tag, own.sketch.time))));
      ahead[ahead_count] = {list, bits, index};
      ahead_count += bits != 0 ? 1 : 0;
      bound_count += lanes;
      list += lanes;
    } while (list < end);

    const auto is_least = hn::Eq(least, hn::MinOfLanes(tag, least));
    const auto chosen = hn::MinOfLanes(
        word_tag, hn::IfThenElse(hn::RebindMask(word_tag, is_least), likeliest, hn::Set(word_tag, UINT32_MAX)));
    const auto is_chosen = hn::RebindMask(tag, hn::Eq(likeliest, chosen));
    scan.likeliest = hn::GetLane(chosen);
    scan.next_bound = hn::GetLane(hn::MinOfLanes(tag, hn::IfThenElse(is_chosen, second, least)));
  }
  return ahead_count;
}

void choose_scan_kernel(const Space& space, ScanKernel& kernel) {
  constexpr std::array kernels{scan_sketches<2, true>, scan_sketches<3, true>, scan_sketches<2, false>,
                               scan_sketches<3, false>};
  kernel = kernels[(space.dimensions == 2 ? 0 : 1) + (space.has_gravity || space.growth != 0 ? 2 : 0)];
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_scan_kernel);

std::vector<ScanKernel> scan_kernels(const Space& space) {
  std::vector<ScanKernel> all;
  for (const auto choose : supported_entries(HWY_DISPATCH_TABLE(choose_scan_kernel))) choose(space, all.emplace_back());
  return all;
}

}  // namespace carom
#endif
