#include "collide/pair_kernel.hpp"

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collide/pair_kernel.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using DoubleTag = hn::CappedTag<double, pair_padding>;
using Doubles = hn::Vec<DoubleTag>;
constexpr std::size_t double_lanes = hn::MaxLanes(DoubleTag());

/// Where each member of a flight lies, in doubles from its start.
constexpr std::size_t position_field = offsetof(Flight, position) / sizeof(double);
constexpr std::size_t velocity_field = offsetof(Flight, velocity) / sizeof(double);
constexpr std::size_t time_field = offsetof(Flight, time) / sizeof(double);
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
HWY_INLINE std::array<Doubles, field_count> load_flights(const double* const* rows) {
  std::array<Doubles, field_count> fields;
  if constexpr (Dimensions == 2) {
    for (const std::size_t field : {position_field, velocity_field, time_field})
      load_two_fields(rows, field, fields.data());
  } else {
    for (std::size_t field = 0; field < field_count; field += 2) load_two_fields(rows, field, fields.data());
  }
  return fields;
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

/// RelativeMotion::contact_time for the pairs from `first` on, one in each lane, operation for operation.
template <int Dimensions, bool Gravity, bool Growth>
HWY_INLINE Doubles contact_times(const Pairs& pairs, std::size_t first, const Vec3& image_offset, const Space& space) {
  const DoubleTag tag;
  const auto own = load_flights<Dimensions>(&pairs.own[first]);
  const auto other = load_flights<Dimensions>(&pairs.other[first]);
  const Doubles zero = hn::Zero(tag);
  const Doubles start = hn::Max(own[time_field], other[time_field]);
  const Doubles own_elapsed = start - own[time_field];
  const Doubles other_elapsed = start - other[time_field];
  const Doubles wait = hn::Max(hn::Load(tag, &pairs.from[first]) - start, zero);

  Vectors<Dimensions> separation;
  Vectors<Dimensions> velocity;
  for (int axis = 0; axis < Dimensions; ++axis) {
    // NOLINTBEGIN(misc-const-correctness): they change under gravity.
    Doubles own_velocity = own[velocity_field + axis];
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
    const Doubles unshifted = (own[position_field + axis] + own_mean_velocity * own_elapsed) -
                              (other[position_field + axis] + other_mean_velocity * other_elapsed);
    const Doubles periods = (unshifted + velocity[axis] * wait) * hn::Set(tag, space.inverse_period[axis]);
    const Doubles shift = (periods + hn::Set(tag, rounding_bias<double>)) -
                          hn::Set(tag, rounding_bias<double> - image_offset[axis]);
    separation[axis] = unshifted - shift * hn::Set(tag, space.period[axis]);
  }

  const Doubles contact_distance = hn::Load(tag, &pairs.contact_distance[first]);
  const Doubles soonest = start * hn::Set(tag, next_instant_factor) + hn::Set(tag, first_instant);
  if constexpr (Growth) {
    const Doubles growth = hn::Set(tag, space.growth);
    const Doubles scale = hn::Set(tag, 1) + growth * start;
    const Doubles delay =
        swelling_delays<Dimensions>(separation, velocity, contact_distance * scale, contact_distance * growth);
    return hn::Max(start + delay, soonest);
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
void time_pairs(Pairs& pairs, const Vec3& image_offset, const Space& space) {
  const std::size_t count = pairs.count;
  for (std::size_t first = 0; first < count; first += double_lanes) {
    hn::Store(contact_times<Dimensions, Gravity, Growth>(pairs, first, image_offset, space), DoubleTag(),
              &pairs.time[first]);
  }
}

template <int Dimensions>
PairKernel pair_kernel_in(const Space& space) {
  constexpr std::array kernels{time_pairs<Dimensions, false, false>, time_pairs<Dimensions, true, false>,
                               time_pairs<Dimensions, false, true>, time_pairs<Dimensions, true, true>};
  return {hwy::TargetName(HWY_TARGET), kernels[(space.has_gravity ? 1 : 0) + (space.growth != 0 ? 2 : 0)]};
}

void choose_pair_kernel(const Space& space, PairKernel& kernel) {
  kernel = space.dimensions == 2 ? pair_kernel_in<2>(space) : pair_kernel_in<3>(space);
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_pair_kernel);

std::vector<PairKernel> pair_kernels(const Space& space) {
  std::vector<PairKernel> all;
  for (const auto choose : supported_entries(HWY_DISPATCH_TABLE(choose_pair_kernel))) choose(space, all.emplace_back());
  return all;
}

}  // namespace carom
#endif
