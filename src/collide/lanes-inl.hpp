// Numbers and flights in the lanes of a vector register, for the code in generic/. A source file that Highway compiles
// for several instruction sets includes this once for each, after highway.h, so it has no include guard.

#include <array>
#include <cstddef>

#include "collide/flight.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using DoubleTag = hn::CappedTag<double, most_flight_lanes>;
using Doubles = hn::Vec<DoubleTag>;
inline constexpr std::size_t lane_count = hn::MaxLanes(DoubleTag());

/// As many doubles as a vector register holds, with the operators of one double. Each operator is the same IEEE
/// operation in every lane, so a formula gives the bits that it gives for a double.
struct Lanes {
  Lanes() = default;
  HWY_INLINE Lanes(Doubles values) : raw(values) {}
  /// Puts the value in every lane, so that formulas can mix Lanes with constants.
  HWY_INLINE Lanes(double value) : raw(hn::Set(DoubleTag(), value)) {}

  Doubles raw;
};

/// The result of a comparison in each lane. A new one is false in all.
struct LaneCondition {
  HWY_INLINE LaneCondition() : raw(hn::FirstN(DoubleTag(), 0)) {}
  HWY_INLINE LaneCondition(hn::Mask<DoubleTag> mask) : raw(mask) {}

  hn::Mask<DoubleTag> raw;
};

HWY_INLINE Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE Lanes operator-(Lanes a) { return hn::Neg(a.raw); }
HWY_INLINE LaneCondition operator<(Lanes a, Lanes b) { return hn::Lt(a.raw, b.raw); }
HWY_INLINE LaneCondition operator>(Lanes a, Lanes b) { return hn::Gt(a.raw, b.raw); }
HWY_INLINE LaneCondition operator==(Lanes a, Lanes b) { return hn::Eq(a.raw, b.raw); }
HWY_INLINE LaneCondition operator&&(LaneCondition a, LaneCondition b) { return hn::And(a.raw, b.raw); }
HWY_INLINE LaneCondition operator||(LaneCondition a, LaneCondition b) { return hn::Or(a.raw, b.raw); }
HWY_INLINE LaneCondition operator!(LaneCondition a) { return hn::Not(a.raw); }

HWY_INLINE Lanes where(LaneCondition condition, Lanes yes, Lanes no) {
  return hn::IfThenElse(condition.raw, yes.raw, no.raw);
}
HWY_INLINE Lanes minimum(Lanes a, Lanes b) { return hn::Min(a.raw, b.raw); }
HWY_INLINE Lanes maximum(Lanes a, Lanes b) { return hn::Max(a.raw, b.raw); }
HWY_INLINE Lanes magnitude(Lanes value) { return hn::Abs(value.raw); }
HWY_INLINE Lanes square_root(Lanes value) { return hn::Sqrt(value.raw); }
HWY_INLINE bool can_skip(LaneCondition /*wanted*/) { return false; }
HWY_INLINE bool anywhere(LaneCondition condition) { return !hn::AllFalse(DoubleTag(), condition.raw); }

/// These round once where the processor can, so the rules must not use them.
HWY_INLINE Lanes product_plus(Lanes a, Lanes b, Lanes c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
HWY_INLINE Lanes less_product(Lanes c, Lanes a, Lanes b) { return hn::NegMulAdd(a.raw, b.raw, c.raw); }

HWY_INLINE Lanes load(const double* column) { return hn::LoadU(DoubleTag(), column); }
HWY_INLINE void store(Lanes values, double* column) { hn::StoreU(values.raw, DoubleTag(), column); }

#include "collide/generic/arithmetic-inl.hpp"
#include "collide/generic/free_flight-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
/// Loads two adjacent doubles from every second of the rows.
template <class Tag, class Row>
HWY_INLINE hn::Vec<Tag> load_alternate_rows(Tag tag, Row* const* rows, std::size_t field) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::Load(tag, reinterpret_cast<const double*>(rows[0]) + field);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_alternate_rows(half, rows + hn::MaxLanes(half), field),
                       load_alternate_rows(half, rows, field));
  }
}

template <class Tag, class Row>
HWY_INLINE void store_alternate_rows(hn::Vec<Tag> values, Tag tag, Row* const* rows, std::size_t field) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    hn::Store(values, tag, reinterpret_cast<double*>(rows[0]) + field);
  } else {
    const hn::Half<Tag> half;
    store_alternate_rows(hn::LowerHalf(half, values), half, rows, field);
    store_alternate_rows(hn::UpperHalf(half, values), half, rows + hn::MaxLanes(half), field);
  }
}
#endif

/// Loads the two numbers that lie side by side in each lane's row, from the even `field` on.
template <class Row>
HWY_INLINE std::array<Lanes, 2> load_from_rows(Row* const* rows, std::size_t field) {
#if HWY_TARGET == HWY_SCALAR
  return {reinterpret_cast<const double*>(rows[0])[field], reinterpret_cast<const double*>(rows[0])[field + 1]};
#else
  const Doubles even = load_alternate_rows(DoubleTag(), rows, field);
  const Doubles odd = load_alternate_rows(DoubleTag(), rows + 1, field);
  return {hn::InterleaveLower(DoubleTag(), even, odd), hn::InterleaveUpper(DoubleTag(), even, odd)};
#endif
}

/// Stores each lane's two numbers side by side in that lane's row, from the even `field` on.
template <class Row>
HWY_INLINE void store_in_rows(Lanes first, Lanes second, Row* const* rows, std::size_t field) {
  const DoubleTag tag;
#if HWY_TARGET == HWY_SCALAR
  hn::Store(first.raw, tag, reinterpret_cast<double*>(rows[0]) + field);
  hn::Store(second.raw, tag, reinterpret_cast<double*>(rows[0]) + field + 1);
#else
  store_alternate_rows(hn::InterleaveLower(tag, first.raw, second.raw), tag, rows, field);
  store_alternate_rows(hn::InterleaveUpper(tag, first.raw, second.raw), tag, rows + 1, field);
#endif
}

/// A Flight in each lane. Flights lie scattered in memory, and are transposed by loads and shuffles, which are several
/// times faster than gather instructions.
template <std::size_t Dimensions>
struct FlightLanes {
  FlightLanes() = default;
  HWY_INLINE FlightLanes(const Vector<Lanes, Dimensions>& position, const Vector<Lanes, Dimensions>& velocity,
                         Lanes time, Lanes radius)
      : position(position), velocity(velocity), time(time), radius(radius) {}

  /// Each row points to a record with the layout of a Flight.
  template <class Row>
  HWY_INLINE explicit FlightLanes(Row* const* rows) {
    Fields fields;
    for (std::size_t field = 0; field < fields.size(); field += 2) {
      const auto [first, second] = load_from_rows(rows, field);
      fields[field] = first;
      fields[field + 1] = second;
    }
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      position[axis] = fields[position_field + axis];
      velocity[axis] = fields[velocity_field + axis];
    }
    time = fields[time_field];
    radius = fields[radius_field];
  }

  HWY_INLINE void store(Flight* const* rows) const {
    Fields fields;
    fields[position_field + 2] = fields[velocity_field + 2] = 0.0;
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      fields[position_field + axis] = position[axis];
      fields[velocity_field + axis] = velocity[axis];
    }
    fields[time_field] = time;
    fields[radius_field] = radius;
    for (std::size_t field = 0; field < fields.size(); field += 2)
      store_in_rows(fields[field], fields[field + 1], rows, field);
  }

  Vector<Lanes, Dimensions> position;
  Vector<Lanes, Dimensions> velocity;
  Lanes time;
  Lanes radius;

 private:
  using Fields = std::array<Lanes, sizeof(Flight) / sizeof(double)>;
  static constexpr std::size_t position_field = offsetof(Flight, position) / sizeof(double);
  static constexpr std::size_t velocity_field = offsetof(Flight, velocity) / sizeof(double);
  static constexpr std::size_t time_field = offsetof(Flight, time) / sizeof(double);
  static constexpr std::size_t radius_field = offsetof(Flight, radius) / sizeof(double);
};

template <std::size_t Dimensions>
HWY_INLINE FlightLanes<Dimensions> where(LaneCondition condition, const FlightLanes<Dimensions>& yes,
                                         const FlightLanes<Dimensions>& no) {
  return {where(condition, yes.position, no.position), where(condition, yes.velocity, no.velocity),
          where(condition, yes.time, no.time), where(condition, yes.radius, no.radius)};
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
