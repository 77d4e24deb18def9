#include "collide/kernels.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collide/kernels.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using DoubleTag = hn::CappedTag<double, list_padding>;
using Doubles = hn::Vec<DoubleTag>;
constexpr std::size_t double_lanes = hn::MaxLanes(DoubleTag());

using FloatTag = hn::CappedTag<float, shell_padding>;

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

/// Where each member of a flight lies, in doubles from its start.
constexpr std::size_t position_field = offsetof(Flight, position) / sizeof(double);
constexpr std::size_t velocity_field = offsetof(Flight, velocity) / sizeof(double);
constexpr std::size_t time_field = offsetof(Flight, time) / sizeof(double);
constexpr std::size_t radius_field = offsetof(Flight, radius) / sizeof(double);
constexpr std::size_t field_count = sizeof(Flight) / sizeof(double);

#if HWY_TARGET != HWY_SCALAR
/// Two adjacent fields from every second row.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_alternate_rows(Tag tag, const double* const* rows, std::size_t field) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::LoadU(tag, rows[0] + field);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_alternate_rows(half, rows + hn::MaxLanes(half), field),
                       load_alternate_rows(half, rows, field));
  }
}
#endif

/// Transposes two adjacent fields of one flight for each lane. This is several times faster than gather instructions.
HWY_INLINE void load_two_fields(const double* const* rows, std::size_t field, Doubles* fields) {
  const DoubleTag tag;
#if HWY_TARGET == HWY_SCALAR
  fields[field] = hn::Set(tag, rows[0][field]);
  fields[field + 1] = hn::Set(tag, rows[0][field + 1]);
#else
  const Doubles even = load_alternate_rows(tag, rows, field);
  const Doubles odd = load_alternate_rows(tag, rows + 1, field);
  fields[field] = hn::InterleaveLower(tag, even, odd);
  fields[field + 1] = hn::InterleaveUpper(tag, even, odd);
#endif
}

template <int Dimensions>
HWY_INLINE void load_flights(const Flight* flights, const std::uint32_t* indices, Doubles* fields) {
  std::array<const double*, double_lanes> rows;
  for (std::size_t lane = 0; lane < double_lanes; ++lane) {
    rows[lane] = reinterpret_cast<const double*>(flights + indices[lane]);
  }
  if constexpr (Dimensions == 2) {
    for (const std::size_t field : {position_field, velocity_field, time_field})
      load_two_fields(rows.data(), field, fields);
  } else {
    for (std::size_t field = 0; field < field_count; field += 2) load_two_fields(rows.data(), field, fields);
  }
}

template <class Tag>
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(tag, mask, bits.data());
  return bits[0];
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> nearest_whole(Tag tag, hn::Vec<Tag> value) {
  const auto bias = hn::Set(tag, rounding_bias<hn::TFromD<Tag>>);
  return (value + bias) - bias;
}

template <int Dimensions>
using Vectors = std::array<Doubles, Dimensions>;

template <int Dimensions>
HWY_INLINE Doubles dot(const Vectors<Dimensions>& a, const Vectors<Dimensions>& b) {
  Doubles sum = a[0] * b[0];
  for (int axis = 1; axis < Dimensions; ++axis) sum = sum + a[axis] * b[axis];
  return sum;
}

template <int Dimensions>
HWY_INLINE Doubles squared_cross(const Vectors<Dimensions>& a, const Vectors<Dimensions>& b) {
  const Doubles z = a[0] * b[1] - a[1] * b[0];
  if constexpr (Dimensions == 2) {
    return z * z;
  } else {
    const Vectors<3> product{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], z};
    return dot<3>(product, product);
  }
}

/// delay_to_swelling_contact, operation for operation.
template <int Dimensions>
HWY_INLINE Doubles swelling_delays(const Vectors<Dimensions>& separation, const Vectors<Dimensions>& velocity,
                                   Doubles contact, Doubles swelling) {
  const DoubleTag tag;
  const Doubles zero = hn::Zero(tag);
  Vectors<Dimensions> mixed;
  for (int axis = 0; axis < Dimensions; ++axis) mixed[axis] = velocity[axis] * contact - separation[axis] * swelling;
  const Doubles radial = dot<Dimensions>(separation, velocity) - contact * swelling;
  const Doubles discriminant = dot<Dimensions>(mixed, mixed) - squared_cross<Dimensions>(separation, velocity);
  const Doubles curvature = dot<Dimensions>(velocity, velocity) - swelling * swelling;
  const Doubles root = hn::Sqrt(hn::Max(discriminant, zero));
  const auto closes = hn::Lt(radial, zero);
  const Doubles delay =
      hn::IfThenElse(closes, dot<Dimensions>(separation, separation) - contact * contact, radial + root) /
      hn::IfThenElse(closes, root - radial, hn::Neg(curvature));
  return hn::IfThenElse(hn::Or(hn::Lt(curvature, zero), hn::And(closes, hn::Gt(discriminant, zero))), delay,
                        hn::Set(tag, never));
}

/// RelativeMotion::contact_time for the neighbours from `first` on, one in each lane, operation for operation.
template <int Dimensions, bool Gravity, bool Growth>
HWY_INLINE Doubles contact_times(const ScanRequest& request, std::size_t first, const Doubles* other) {
  const DoubleTag tag;
  const Flight& own = *request.own;
  const Space& space = *request.space;
  const Doubles zero = hn::Zero(tag);
  const Doubles start = hn::Max(hn::Set(tag, own.time), other[time_field]);
  const Doubles own_elapsed = start - hn::Set(tag, own.time);
  const Doubles other_elapsed = start - other[time_field];
  const Doubles wait = hn::Max(hn::Set(tag, request.from) - start, zero);

  Vectors<Dimensions> separation;
  Vectors<Dimensions> velocity;
  for (int axis = 0; axis < Dimensions; ++axis) {
    // NOLINTBEGIN(misc-const-correctness): they change under gravity.
    Doubles own_velocity = hn::Set(tag, own.velocity[axis]);
    Doubles other_velocity = other[velocity_field + axis];
    Doubles own_mean_velocity = own_velocity;
    Doubles other_mean_velocity = other_velocity;
    // NOLINTEND(misc-const-correctness)
    if constexpr (Gravity) {
      const Doubles gravity = hn::Set(tag, space.gravity[axis]);
      const Doubles half_gravity = hn::Set(tag, space.gravity[axis] * 0.5);
      own_mean_velocity = own_velocity + half_gravity * own_elapsed;
      other_mean_velocity = other_velocity + half_gravity * other_elapsed;
      own_velocity = own_velocity + gravity * own_elapsed;
      other_velocity = other_velocity + gravity * other_elapsed;
    }
    velocity[axis] = own_velocity - other_velocity;
    const Doubles unshifted = (hn::Set(tag, own.position[axis]) + own_mean_velocity * own_elapsed) -
                              (other[position_field + axis] + other_mean_velocity * other_elapsed);
    const Doubles periods = (unshifted + velocity[axis] * wait) * hn::Set(tag, space.inverse_period[axis]);
    const Doubles shift = (periods + hn::Set(tag, rounding_bias<double>)) -
                          hn::Set(tag, rounding_bias<double> - (*request.image_offset)[axis]);
    separation[axis] = unshifted - shift * hn::Set(tag, space.period[axis]);
  }

  Doubles contact_distance = hn::Set(tag, own.radius) + other[radius_field];
  if (HWY_UNLIKELY(request.contact_factors != nullptr))
    contact_distance = contact_distance * hn::LoadU(tag, request.contact_factors + first);
  const Doubles soonest = start * hn::Set(tag, next_instant_factor) + hn::Set(tag, first_instant);
  if constexpr (Growth) {
    const Doubles growth = hn::Set(tag, space.growth);
    const Doubles scale = hn::Set(tag, 1) + growth * start;
    const Doubles delay =
        swelling_delays<Dimensions>(separation, velocity, contact_distance * scale, contact_distance * growth);
    // The padding is the particle itself, which a swelling one would meet.
    return hn::IfThenElse(hn::FirstN(tag, request.count - first), hn::Max(start + delay, soonest), hn::Set(tag, never));
  }
  const Doubles contact_squared = contact_distance * contact_distance;
  const Doubles radial = dot<Dimensions>(separation, velocity);
  const Doubles discriminant =
      contact_squared * dot<Dimensions>(velocity, velocity) - squared_cross<Dimensions>(separation, velocity);
  const Doubles delay =
      (dot<Dimensions>(separation, separation) - contact_squared) / (hn::Sqrt(hn::Abs(discriminant)) - radial);
  return hn::IfThenElse(hn::And(hn::Lt(radial, zero), hn::Gt(discriminant, zero)), hn::Max(start + delay, soonest),
                        hn::Set(tag, never));
}

template <int Dimensions, bool Gravity, bool Growth>
ScanResult scan(const ScanRequest& request) {
  const DoubleTag tag;
  HWY_ALIGN std::array<double, scan_limit> times;
  Doubles first = hn::Set(tag, never);
  ScanResult result{never, 0, 0};
  for (std::size_t k = 0; k < request.count; k += double_lanes) {
    std::array<Doubles, field_count> other;
    load_flights<Dimensions>(request.flights, request.neighbours + k, other.data());
    const Doubles time = contact_times<Dimensions, Gravity, Growth>(request, k, other.data());
    hn::Store(time, tag, times.data() + k);
    first = hn::Min(first, time);
    result.ahead |= bits_of(tag, other[time_field] >= hn::Set(tag, request.ahead_from)) << k;
  }
  first = hn::MinOfLanes(tag, first);
  // Where vectors are emulated, the least of infinities is the largest finite number.
  if (hn::GetLane(first) < std::numeric_limits<double>::max()) result.time = hn::GetLane(first);
  first = hn::Min(first, hn::Set(tag, std::numeric_limits<double>::max()));  // Equal to no miss.
  for (std::size_t k = 0; k < request.count; k += double_lanes) {
    result.earliest |= bits_of(tag, hn::Load(tag, times.data() + k) == first) << k;
  }
  return result;
}

template <int Dimensions>
std::size_t find_overlaps(const ShellColumns& columns, std::span<const ShellBlock> blocks, const Shell& probe_shell,
                          std::uint32_t skipped, std::uint32_t* found) {
  const FloatTag tag;
  const hn::Rebind<std::uint32_t, FloatTag> index_tag;
  const hn::Rebind<std::uint8_t, FloatTag> byte_tag;
  // Copies, which the compiler can keep in registers across the stores to `found`.
  const ShellColumns shells = columns;
  const Shell probe = probe_shell;

  std::size_t count = 0;
  for (const ShellBlock block : blocks) {
    auto squared_distance = hn::Zero(tag);
    for (int axis = 0; axis < Dimensions; ++axis) {
      auto offset = hn::LoadU(tag, shells.centre[axis] + block.first) - hn::Set(tag, probe.centre[axis]);
      offset = offset - nearest_whole(tag, offset * hn::Set(tag, shells.inverse_period[axis])) *
                            hn::Set(tag, shells.period[axis]);
      squared_distance = squared_distance + offset * offset;
    }
    const auto reach = hn::LoadU(tag, shells.radius + block.first) + hn::Set(tag, probe.radius);
    const std::uint64_t skipped_bit = std::uint64_t{1} << std::min<std::uint32_t>(skipped - block.first, 63);
    const std::uint64_t wanted = ((std::uint64_t{1} << block.count) - 1) & ~skipped_bit;
    const std::uint64_t overlaps = bits_of(tag, squared_distance < reach * reach) & wanted;
    const auto lanes = hn::PromoteTo(index_tag, hn::LoadU(byte_tag, set_bits[overlaps].data()));
    hn::StoreU(lanes + hn::Set(index_tag, block.first), index_tag, found + count);
    count += hwy::PopCount(overlaps);
  }
  return count;
}

template <int Dimensions>
Kernels kernels_in(const Space& space) {
  constexpr std::array scans{scan<Dimensions, false, false>, scan<Dimensions, true, false>,
                             scan<Dimensions, false, true>, scan<Dimensions, true, true>};
  return {hwy::TargetName(HWY_TARGET), static_cast<std::uint32_t>(hn::MaxLanes(FloatTag())),
          scans[(space.has_gravity ? 1 : 0) + (space.growth != 0 ? 2 : 0)], find_overlaps<Dimensions>};
}

void choose_kernels(const Space& space, Kernels& kernels) {
  kernels = space.dimensions == 2 ? kernels_in<2>(space) : kernels_in<3>(space);
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_kernels);

std::vector<Kernels> available_kernels(const Space& space) {
  std::vector<Kernels> all;
  for (const auto choose : supported_entries(HWY_DISPATCH_TABLE(choose_kernels))) choose(space, all.emplace_back());
  return all;
}

}  // namespace carom
#endif
