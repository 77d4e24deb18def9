#include "particles/schedule/tiled/band_bounds.hpp"

#include <algorithm>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/tiled/band_bounds.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "particles/schedule/tiled/sketch_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

using FloatTag = hn::CappedTag<float, most_flight_lanes>;
using WholeTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;

/// This stands for infinity, as a discriminant and as a bound.
constexpr float miss = 0x1p127F;
constexpr float tolerance = SketchScale::tolerance;
constexpr float least_squared_speed = 1e-24F;

HWY_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }

using Column = BandRow::Column;

HWY_INLINE Floats read(const Column& column, std::size_t lane) { return hn::Load(FloatTag(), &column[lane]); }
HWY_INLINE void write(Floats values, Column& column, std::size_t lane) { hn::Store(values, FloatTag(), &column[lane]); }

/// Calls `visit(row, lane)` for the first lane of each vector in the rows.
template <class Visit>
HWY_INLINE void for_vectors(std::span<BandRow> rows, const Visit& visit) {
  for (BandRow& row : rows) {  // NOLINT(misc-const-correctness): another instance of the template changes it.
    for (std::size_t lane = 0; lane < most_flight_lanes; lane += hn::MaxLanes(FloatTag())) visit(row, lane);
  }
}

/// Returns whether a neighbour's sketch is no earlier than the particle's.
template <int Dimensions>
HWY_INLINE bool trace_paths(Index slot, Index level_with, const Index* neighbours, const RoughBands& rough,
                            BandRow& row, std::size_t lane) {
  const hn::RebindToUnsigned<FloatTag> words;
  const Sketch& own = rough.sketches[slot];
  const auto [place, motion] = load_sketches(FloatTag(), rough.sketches, neighbours + lane);
  const Floats elapsed = all(own.time) - place[3];
  Floats squared_distance = all(0);
  Floats radial = all(0);
  Floats squared_speed = all(0);
  Floats squared_speeds = all(0);
  for (int axis = 0; axis < Dimensions; ++axis) {
    const auto steps = hn::BitCast(WholeTag(), hn::Set(words, own.position[axis]) - hn::BitCast(words, place[axis]));
    const Floats apart = hn::NegMulAdd(motion[axis], elapsed, hn::ConvertTo(FloatTag(), steps) * all(rough.step[axis]));
    const Floats velocity = all(own.velocity[axis]) - motion[axis];
    squared_distance = hn::MulAdd(apart, apart, squared_distance);
    radial = hn::MulAdd(apart, velocity, radial);
    squared_speed = hn::MulAdd(velocity, velocity, squared_speed);
    squared_speeds = hn::MulAdd(motion[axis], motion[axis], squared_speeds);
  }
  const auto slots = hn::LoadU(words, neighbours + lane);
  const auto is_padding = hn::RebindMask(FloatTag(), hn::Eq(slots, hn::Set(words, slot)));
  const auto is_level = hn::RebindMask(FloatTag(), hn::Eq(slots, hn::Set(words, level_with)));
  write(squared_distance, row.squared_distance, lane);
  // The padding is made to part for ever.
  write(hn::IfThenElse(is_padding, all(0x1p20F), radial), row.radial, lane);
  write(hn::IfThenElse(is_padding, all(1), squared_speed), row.squared_speed, lane);
  write(squared_speeds + squared_speed, row.squared_speeds, lane);
  write((motion[3] + all(own.radius - 2 * rough.blur)) * all(rough.per_radius), row.radii, lane);
  return !hn::AllFalse(FloatTag(), hn::AndNot(hn::Or(is_padding, is_level), hn::Ge(place[3], all(own.time))));
}

/// The band is narrowed at both ends by more than all rounding, so the rough path leaves it before the true one can.
/// A pair that has just had an event lies beyond a narrowed end. That end counts as passed only if the pair is on its
/// way into the band beyond doubt, and otherwise the bound will be zero.
HWY_INLINE void choose_end(const RoughBands& rough, BandRow& row, std::size_t lane) {
  const Floats zero = all(0);
  const auto bands = hn::PromoteTo(WholeTag(), hn::LoadU(hn::Rebind<BandId, FloatTag>(), row.bands + lane));
  const Floats inner_end = hn::GatherIndex(FloatTag(), rough.ends->data(), bands + bands);
  const Floats outer_end = hn::GatherIndex(FloatTag(), rough.ends->data() + 1, bands + bands);
  const Floats blur = all(3 * rough.blur);
  const Floats unit = hn::IfThenElse(hn::Lt(outer_end, zero), all(-rough.per_length), read(row.radii, lane));
  const Floats inner = hn::MulAdd(inner_end, unit * all(1 + tolerance), blur);
  const Floats outer = hn::Max(hn::MulSub(outer_end, unit * all(1 - tolerance), blur), zero);

  const Floats radial = read(row.radial, lane);
  const Floats squared_speed = read(row.squared_speed, lane);
  const auto discriminant = [&](Floats end, float factor) HWY_ATTR {
    const Floats gap = hn::NegMulAdd(end, end, read(row.squared_distance, lane) * all(factor));
    return hn::NegMulAdd(squared_speed, gap, radial * radial);
  };
  const Floats of_inner = discriminant(inner, 1 - tolerance);
  const Floats of_outer = discriminant(outer, 1 + tolerance);
  const Floats doubt = hn::MulAdd(hn::Max(inner, outer), all(tolerance), blur);
  const Floats squared_error = doubt * doubt * read(row.squared_speeds, lane);
  const auto misses = hn::Or(hn::Lt(of_inner, zero), hn::Gt(radial * hn::Abs(radial), squared_error));
  const auto is_free = hn::Eq(outer_end, zero);
  // Below this speed, the squares could have underflowed.
  const auto is_sure = hn::And(hn::Gt(squared_speed, all(least_squared_speed)),
                               hn::Or(is_free, hn::And(hn::Gt(of_outer, squared_error), hn::Gt(outer, inner))));
  const Floats outwards = hn::IfThenElse(is_free, all(miss), of_outer);
  write(hn::IfThenElse(is_sure, hn::IfThenElse(misses, outwards, hn::Neg(of_inner)), all(-miss)), row.bound, lane);
}

HWY_INLINE void solve(BandRow& row, std::size_t lane) {
  const Floats square = read(row.bound, lane);
  const Floats root = hn::CopySignToAbs(hn::Sqrt(hn::Abs(square)), square) - read(row.radial, lane);
  const Floats delay =
      hn::Max(root, all(0)) * all(1 - tolerance) / hn::Max(read(row.squared_speed, lane), all(least_squared_speed));
  write(hn::Min(delay, all(miss)), row.bound, lane);
}

HWY_INLINE void find_least(std::span<BandRow> rows, BandBounds& bounds) {
  const FloatTag tag;
  Floats first = all(miss);
  Floats second = first;
  Floats place = all(0);
  Floats places = hn::Iota(tag, 0);
  for_vectors(rows, [&](const BandRow& row, std::size_t lane) HWY_ATTR {
    const Floats delay = read(row.bound, lane);
    place = hn::IfThenElse(hn::Lt(delay, first), places, place);
    second = hn::Min(second, hn::Max(first, delay));
    first = hn::Min(first, delay);
    places += all(hn::MaxLanes(tag));
  });
  const auto is_least = hn::Eq(first, hn::MinOfLanes(tag, first));
  const Floats chosen = hn::MinOfLanes(tag, hn::IfThenElse(is_least, place, all(miss)));
  bounds.likeliest = static_cast<std::uint32_t>(hn::GetLane(chosen));
  bounds.second =
      hn::GetLane(hn::MinOfLanes(tag, hn::IfThenElse(hn::And(is_least, hn::Eq(place, chosen)), second, first)));
}

/// Each stage is a loop of its own. One loop for all would be a chain too long for the processor to overlap with the
/// next.
template <int Dimensions>
void bound_bands(const Scans& scans, std::span<BandBounds> bounds, const BandLists& lists, const RoughBands& shared,
                 std::vector<BandRow>& memory) {
  // This is a copy, which the compiler can keep in registers across the stores.
  const RoughBands rough = shared;
  std::array<std::size_t, Scans::capacity + 1> starts{};
  for (std::size_t k = 0; k < bounds.size(); ++k)
    starts[k + 1] = starts[k] + (lists[scans.slot[k]].size + most_flight_lanes - 1) / most_flight_lanes;
  memory.resize(std::max(memory.size(), starts[bounds.size()]));
  const std::span rows = std::span(memory).first(starts[bounds.size()]);
  const auto rows_of = [&](std::size_t k) { return rows.subspan(starts[k], starts[k + 1] - starts[k]); };

  for (std::size_t k = 0; k < bounds.size(); ++k) {
    const BandList list = lists[scans.slot[k]];
    bool may_be_behind = false;
    for_vectors(rows_of(k), [&](BandRow& row, std::size_t lane) HWY_ATTR {
      const auto first = static_cast<std::size_t>(&row - &rows[starts[k]]) * most_flight_lanes;
      row.bands = list.bands + first;
      may_be_behind |=
          trace_paths<Dimensions>(scans.slot[k], scans.level_with[k], list.slots + first, rough, row, lane);
    });
    bounds[k].may_be_behind = may_be_behind;
  }
  for_vectors(rows, [&](BandRow& row, std::size_t lane) HWY_ATTR { choose_end(rough, row, lane); });
  for_vectors(rows, [&](BandRow& row, std::size_t lane) HWY_ATTR { solve(row, lane); });
  for (std::size_t k = 0; k < bounds.size(); ++k) find_least(rows_of(k), bounds[k]);
}

void choose_band_bound_kernel(int dimensions, BandBoundKernel& kernel) {
  kernel = dimensions == 2 ? bound_bands<2> : bound_bands<3>;
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_band_bound_kernel);

std::vector<BandBoundKernel> band_bound_kernels(int dimensions) {
  return kernels_of<BandBoundKernel>(HWY_DISPATCH_TABLE(choose_band_bound_kernel), dimensions);
}

}  // namespace carom
#endif
