#include "particles/schedule/tiled/sketch_scan.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "particles/schedule/tiled/sketch_scan.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "core/mask_bits-inl.hpp"
#include "particles/schedule/tiled/sketch_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

using FloatTag = hn::CappedTag<float, row_length>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
constexpr std::uint32_t lanes = hn::MaxLanes(FloatTag());

/// The bound of a neighbour that cannot be hit.
constexpr float miss = 0x1p127F;

using Half = HalfSketches<FloatTag>;

/// What a scan has to allow for, beside straight flights. Balls that grow never sleep, nor do those in a tilted box.
/// Sleepers imply gravity.
enum class Effects : std::uint8_t { none, gravity_or_growth, sleepers, tilt, tilt_and_gravity_or_growth };

constexpr bool bends_or_swells(Effects kind) { return kind != Effects::none && kind != Effects::tilt; }
constexpr bool is_tilted(Effects kind) { return kind == Effects::tilt || kind == Effects::tilt_and_gravity_or_growth; }

/// The motion of a particle as seen from each of a vector of neighbours, at the moment of its own sketch.
template <int Dimensions, Effects Kind>
struct RoughMotion {
  HWY_INLINE RoughMotion(const Sketch& own, const std::array<Half, 2>& others, const SketchScale& scale)
      : squared_speeds(hn::Zero(FloatTag())),
        contact(hn::Set(FloatTag(), own.radius) + others[1][3]),
        swelling(hn::Zero(FloatTag())),
        falls(hn::Zero(FloatTag())),
        is_ahead(hn::FirstN(FloatTag(), 0)) {
    const FloatTag tag;
    const auto& [place, motion] = others;
    // NOLINTNEXTLINE(misc-const-correctness): another instance of the template changes it.
    Floats elapsed = hn::Set(tag, own.time) - place[3];
    if constexpr (Kind == Effects::sleepers) {
      const auto sleeps = hn::Lt(motion[3], hn::Zero(tag));
      elapsed = hn::IfThenZeroElse(sleeps, elapsed);
      is_ahead = hn::Lt(elapsed, hn::Zero(tag));
      contact = hn::Set(tag, std::abs(own.radius)) + hn::Abs(motion[3]);
      falls = hn::IfThenElseZero(sleeps, hn::Set(tag, 1.0F)) - hn::Set(tag, own.radius < 0 ? 1.0F : 0.0F);
    }
    for (int axis = 0; axis < Dimensions; ++axis) {
      const auto steps = hn::BitCast(hn::RebindToSigned<FloatTag>(),
                                     hn::Set(WordTag(), own.position[axis]) - hn::BitCast(WordTag(), place[axis]));
      separation[axis] =
          hn::NegMulAdd(motion[axis], elapsed, hn::ConvertTo(tag, steps) * hn::Set(tag, scale.step[axis]));
      velocity[axis] = hn::Set(tag, own.velocity[axis]) - motion[axis];
      squared_speeds = hn::MulAdd(motion[axis], motion[axis], squared_speeds);
      if constexpr (bends_or_swells(Kind)) {
        const Floats gained = hn::Set(tag, scale.gravity[axis]) * elapsed;
        separation[axis] = hn::NegMulAdd(gained, elapsed * hn::Set(tag, 0.5F), separation[axis]);
        velocity[axis] = velocity[axis] - gained;
        squared_speeds = hn::MulAdd(gained, gained, squared_speeds);
      }
    }
    if constexpr (is_tilted(Kind)) choose_tilted_image(own, others, elapsed, scale);
    if constexpr (bends_or_swells(Kind)) {
      // Balls that shrink are taken to keep their size.
      swelling = contact * hn::Set(tag, std::max(scale.growth, 0.0F));
      contact = contact * hn::Set(tag, scale.first_scale + scale.growth * own.time);
      squared_speeds = hn::MulAdd(swelling, swelling, squared_speeds);
    }
  }

  /// The image is chosen by where the flow has carried the neighbour's sketch, which is near its shell. The neighbour's
  /// own velocity could lead anywhere, if it is traced back to before its flight began.
  HWY_INLINE void choose_tilted_image(const Sketch& own, const std::array<Half, 2>& others, Floats elapsed,
                                      const SketchScale& scale) {
    const FloatTag tag;
    const auto& [length, height, tilt, image_speed, rate] = scale.shear;
    const Floats steps = hn::ConvertTo(tag, hn::BitCast(hn::RebindToSigned<FloatTag>(), others[0][1]));
    const Floats y = steps * hn::Set(tag, scale.step[1]);
    const float own_y = static_cast<float>(static_cast<std::int32_t>(own.position[1])) * scale.step[1];
    const Floats bias = hn::Set(tag, rounding_bias<float>);
    const Floats across = hn::MulAdd(hn::Set(tag, own_y) - y, hn::Set(tag, 1 / height), bias) - bias;
    separation[1] = hn::NegMulAdd(across, hn::Set(tag, height), separation[1]);
    separation[0] = hn::NegMulAdd(across, hn::Set(tag, tilt + image_speed * own.time), separation[0]);
    const Floats sliding = across * hn::Set(tag, image_speed);
    velocity[0] = velocity[0] - sliding;
    squared_speeds = hn::MulAdd(sliding, sliding, squared_speeds);

    const Floats about_flow = hn::NegMulAdd(y - hn::Set(tag, height / 2), hn::Set(tag, rate), others[1][0]);
    const Floats along =
        hn::MulAdd(hn::MulAdd(about_flow, elapsed, separation[0]), hn::Set(tag, 1 / length), bias) - bias;
    separation[0] = hn::NegMulAdd(along, hn::Set(tag, length), separation[0]);
  }

  using Vector = std::array<Floats, Dimensions>;

  static HWY_INLINE Floats dot(const Vector& a, const Vector& b) {
    Floats sum = a[0] * b[0];
    for (int axis = 1; axis < Dimensions; ++axis) sum = hn::MulAdd(a[axis], b[axis], sum);
    return sum;
  }

  Vector separation;
  Vector velocity;
  /// This sums the squares of the other velocities whose rounding enters the relative one.
  Floats squared_speeds;
  Floats contact;
  Floats swelling;
  /// It is 1 where only the particle falls, -1 where only the neighbour does, and otherwise 0.
  Floats falls;
  /// Where the neighbour falls, and has been traced back from a later moment.
  hn::Mask<FloatTag> is_ahead;
};

/// The squared distance less the squared contact distance is `gap` + 2 `radial` t + curvature t^2. The discriminant is
/// negative if that has no root that matters.
struct Quadratic {
  Floats gap;
  Floats radial;
  Floats discriminant;
};

template <int Dimensions, Effects Kind>
HWY_INLINE Quadratic quadratic_of(const RoughMotion<Dimensions, Kind>& motion, hn::Mask<FloatTag> is_padding,
                                  const SketchScale& scale) {
  const FloatTag tag;
  const Floats tolerance = hn::Set(tag, SketchScale::tolerance);
  const Floats squared_speed = motion.dot(motion.velocity, motion.velocity);
  // NOLINTBEGIN(misc-const-correctness): another instance of the template changes them.
  Floats radial = motion.dot(motion.separation, motion.velocity);
  Floats curvature = squared_speed;
  if constexpr (bends_or_swells(Kind)) {
    radial = hn::NegMulAdd(motion.contact, motion.swelling, radial);
    curvature = hn::NegMulAdd(motion.swelling, motion.swelling, curvature);
  }
  const Floats squared_distance = motion.dot(motion.separation, motion.separation) * (hn::Set(tag, 1.0F) - tolerance);
  const Floats gap = hn::Max(hn::NegMulAdd(motion.contact, motion.contact, squared_distance), hn::Zero(tag));

  // A pair that has just collided is within the enlarged distance. It is ruled out if it parts beyond doubt.
  const Floats doubt = hn::MulAdd(motion.contact, tolerance, hn::Set(tag, 2 * scale.blur));
  Floats squared_error = doubt * doubt * (motion.squared_speeds + squared_speed);
  if constexpr (is_tilted(Kind)) {
    // The flow can be far faster than the relative motion, and only the rounding of velocities goes with its speed.
    const Floats rounding = motion.contact * tolerance;
    squared_error =
        hn::MulAdd(doubt * doubt, squared_speed, rounding * rounding * motion.squared_speeds) * hn::Set(tag, 2.0F);
  }
  auto parts = hn::Gt(radial * hn::Abs(radial), squared_error);
  // NOLINTEND(misc-const-correctness)
  if constexpr (bends_or_swells(Kind)) parts = hn::And(parts, hn::Gt(curvature, hn::Zero(tag)));
  return {
      gap, radial,
      hn::IfThenElse(hn::Or(parts, is_padding), hn::Set(tag, -1.0F), hn::NegMulAdd(curvature, gap, radial * radial))};
}

/// A lower bound on the first root. It needs no division and no square root, whose long waits would stall the loop.
HWY_INLINE Floats first_root(const Quadratic& quadratic) {
  const FloatTag tag;
  // The approximations are good to 2^-11 on x86, and to 2^-8 on any processor.
  constexpr float error = HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128 ? 0x1p-10F : 0x1p-7F;
  const Floats square = hn::Max(quadratic.discriminant, hn::Set(tag, 1e-36F));
  const Floats closing =
      hn::MulSub(square * hn::Set(tag, 1 + error), hn::ApproximateReciprocalSqrt(square), quadratic.radial);
  const Floats root =
      quadratic.gap * hn::Set(tag, 1 - error) * hn::ApproximateReciprocal(hn::Max(closing, hn::Set(tag, 1e-18F)));
  return hn::IfThenElse(hn::Lt(quadratic.discriminant, hn::Zero(tag)), hn::Set(tag, miss), root);
}

/// A lower bound on the delay until a ball that falls and one that sleeps touch. Their gap is never less than that to
/// the plane which touches the sleeper where it is nearest now, and that gap is a parabola.
template <int Dimensions>
HWY_INLINE Floats delay_of_fall(const RoughMotion<Dimensions, Effects::sleepers>& motion, const SketchScale& scale) {
  const FloatTag tag;
  const Floats zero = hn::Zero(tag);
  const Floats tolerance = hn::Set(tag, SketchScale::tolerance);
  typename RoughMotion<Dimensions, Effects::sleepers>::Vector gravity;
  for (int axis = 0; axis < Dimensions; ++axis) gravity[axis] = hn::Set(tag, scale.gravity[axis]) * motion.falls;
  const Floats distance = hn::Max(hn::Sqrt(motion.dot(motion.separation, motion.separation)), hn::Set(tag, 1e-9F));
  const Floats inverse = hn::Set(tag, 1.0F) / distance;
  // The rounding of the positions tilts the plane by up to this angle.
  const Floats doubt = hn::MulAdd(inverse, hn::Set(tag, 2 * scale.blur), tolerance);
  const Floats speeds = hn::Sqrt(motion.squared_speeds + motion.dot(motion.velocity, motion.velocity));

  const Floats gap = hn::NegMulAdd(distance, tolerance, distance - motion.contact);
  const Floats rate = hn::NegMulAdd(doubt, speeds, motion.dot(motion.separation, motion.velocity) * inverse);
  const Floats pressing =
      hn::NegMulAdd(motion.dot(motion.separation, gravity), inverse, doubt * hn::Sqrt(motion.dot(gravity, gravity)));
  const Floats discriminant = hn::MulAdd(pressing + pressing, gap, rate * rate);
  const Floats root = hn::Sqrt(hn::Max(discriminant, zero));
  const Floats tiny = hn::Set(tag, 1e-30F);

  // A pair that closes meets at the first root. One that parts meets at the second, if it gets clear at all. A
  // path that has been traced back may truly begin inside the sleeper, and then the second root is no bound.
  const auto closes = hn::Lt(rate, zero);
  const Floats delay = hn::IfThenElse(closes, hn::Max(gap + gap, zero), rate + root) /
                       hn::Max(hn::IfThenElse(closes, root - rate, pressing), tiny);
  const auto is_stuck = hn::And(hn::Lt(gap, zero), hn::Or(hn::Or(closes, motion.is_ahead), hn::Lt(discriminant, zero)));
  return hn::IfThenZeroElse(is_stuck, hn::Min(delay * hn::Set(tag, 1 - 0x1p-10F), hn::Set(tag, miss)));
}

/// A lower bound on the delay until any other periodic image than the nearest is touched.
template <int Dimensions, Effects Kind>
HWY_INLINE Floats delay_to_other_images(const RoughMotion<Dimensions, Kind>& motion, const SketchScale& scale) {
  const FloatTag tag;
  Floats distance = hn::Set(tag, miss);
  for (int axis = 0; axis < Dimensions; ++axis)
    distance = hn::Min(distance, hn::Set(tag, scale.step[axis] * 0x0.ffffp32F) - hn::Abs(motion.separation[axis]));
  const Floats speed = hn::Sqrt(motion.dot(motion.velocity, motion.velocity)) + motion.swelling;
  const Floats doubt = (speed + hn::Sqrt(motion.squared_speeds)) * hn::Set(tag, SketchScale::tolerance);
  return hn::Max(distance - motion.contact, hn::Zero(tag)) / hn::Max(speed + doubt, hn::Set(tag, 1e-18F));
}

HWY_INLINE void store_bounds(Floats delays, std::uint32_t first, Bound* bounds) {
  const WordTag tag;
  const auto places = hn::Iota(tag, 0) + hn::Set(tag, first % row_length);
  const auto keys = hn::Or(places, hn::AndNot(hn::Set(tag, row_length - 1), hn::BitCast(tag, delays)));
  hn::Store(hn::BitCast(FloatTag(), keys), FloatTag(), &bounds[first].key);
}

/// Copies the lists into rows, and returns the number of those.
HWY_INLINE std::uint32_t lay_out_rows(Scans& scans, std::uint32_t count, const Slot* slots) {
  const hn::RebindToSigned<FloatTag> tag;
  if (scans.scan_of.empty()) scans.make_room(Scans::capacity);
  std::array<std::uint32_t, Scans::capacity> longer;
  std::size_t longer_count = 0;
  auto* const first_rows = reinterpret_cast<std::int32_t*>(scans.neighbours.data());
  std::uint32_t* const scan_of = scans.scan_of.data();
  for (std::uint32_t scan = 0; scan < count; ++scan) {
    const NeighbourList& list = slots[scans.slot[scan]].neighbours;
    const auto own = hn::Set(tag, static_cast<std::int32_t>(scans.slot[scan]));
    for (std::uint32_t first = 0; first < row_length; first += lanes) {
      const auto offsets = hn::LoadU(hn::Rebind<std::int16_t, FloatTag>(), &list.offsets[first]);
      hn::Store(own + hn::PromoteTo(tag, offsets), tag, first_rows + std::size_t{scan} * row_length + first);
    }
    scan_of[scan] = scan;
    scans.further_rows[scan] = {};
    longer[longer_count] = scan;
    longer_count += list.rest != nullptr ? 1 : 0;
  }

  std::uint32_t rows = count;
  for (const std::uint32_t scan : std::span(longer).first(longer_count)) {
    const Index* const rest = slots[scans.slot[scan]].neighbours.rest;
    const std::uint32_t begin = rows;
    for (const Index* row = rest; row < rest + rest[0]; row += row_length, ++rows) {
      if (rows == scans.scan_of.size()) scans.make_room(std::size_t{2} * rows);
      std::copy_n(row, row_length, &scans.neighbours[std::size_t{rows} * row_length]);
      scans.scan_of[rows] = scan;
    }
    scans.neighbours[std::size_t{begin} * row_length] = scans.slot[scan];
    scans.further_rows[scan] = {begin, rows};
  }
  return rows;
}

/// Finds each scan's two least bounds. Halving all rows at once takes far fewer steps than one reduction for each.
HWY_INLINE void find_least(Scans& scans, std::uint32_t count, std::uint32_t rows) {
  const FloatTag tag;
  const float* const bounds = &scans.bounds.data()->key;
  float* const least = scans.work[0].data();
  float* const second = scans.work[1].data();
  std::size_t size = std::size_t{rows} * row_length;
  Half of;
  for (std::size_t first = 0; first < size; first += std::size_t{2} * lanes) {
    hn::LoadInterleaved2(tag, bounds + first, of[0], of[1]);
    hn::Store(hn::Min(of[0], of[1]), tag, least + first / 2);
    hn::Store(hn::Max(of[0], of[1]), tag, second + first / 2);
  }
  for (size /= 2; size > rows; size /= 2) {
    for (std::size_t first = 0; first < size; first += std::size_t{2} * lanes) {
      hn::LoadInterleaved2(tag, least + first, of[0], of[1]);
      hn::LoadInterleaved2(tag, second + first, of[2], of[3]);
      hn::Store(hn::Min(of[0], of[1]), tag, least + first / 2);
      hn::Store(hn::Min(hn::Max(of[0], of[1]), hn::Min(of[2], of[3])), tag, second + first / 2);
    }
  }
  for (std::uint32_t scan = 0; scan < count; ++scan)
    scans.likeliest[scan] = scan * row_length + Bound{least[scan]}.place();
  for (std::uint32_t row = count; row < rows; ++row) {
    const std::uint32_t scan = scans.scan_of[row];
    const std::uint32_t place = row * row_length + Bound{least[row]}.place();
    scans.likeliest[scan] = least[row] < least[scan] ? place : scans.likeliest[scan];
    second[scan] = std::min({second[scan], second[row], std::max(least[scan], least[row])});
    least[scan] = std::min(least[scan], least[row]);
  }
  std::memcpy(scans.second.data(), second, count * sizeof(Bound));
}

/// Replaces the bounds of the pairs in which a ball sleeps. `size` is the length of all rows together.
template <int Dimensions>
HWY_INLINE void bound_falls(Scans& scans, std::uint32_t size, const Sketch* sketches, const SketchScale& scale) {
  const FloatTag tag;
  Bound* const bounds = scans.bounds.data();
  for (std::uint32_t first = 0; first < size; first += lanes) {
    const Sketch& own = sketches[scans.slot[scans.scan_of[first / row_length]]];
    const RoughMotion<Dimensions, Effects::sleepers> motion(own, load_sketches(tag, sketches, &scans.neighbours[first]),
                                                            scale);
    const auto fall_alike = hn::Eq(motion.falls, hn::Zero(tag));
    Floats delays = own.radius < 0 ? hn::Set(tag, miss) : hn::Load(tag, &bounds[first].key);
    if (!hn::AllTrue(tag, fall_alike)) delays = hn::IfThenElse(fall_alike, delays, delay_of_fall(motion, scale));
    store_bounds(delays, first, bounds);
  }
}

/// Each stage is a loop of its own. One loop for all would be a chain too long for the processor to overlap with the
/// next.
template <int Dimensions, Effects Kind>
std::size_t scan_sketches(Scans& scans, std::size_t count, const ScanSource& source, const SketchScale& shared_scale) {
  const FloatTag tag;
  const WordTag word_tag;
  const std::uint32_t rows = lay_out_rows(scans, static_cast<std::uint32_t>(count), source.slots);
  // These are copies, which the compiler can keep in registers across the stores.
  const SketchScale scale = shared_scale;
  const Sketch* const sketches = source.sketches;
  const Index* const neighbours = scans.neighbours.data();
  const std::uint32_t* const scan_of = scans.scan_of.data();
  Bound* const bounds = scans.bounds.data();
  float* const radials = scans.work[0].data();
  float* const discriminants = scans.work[1].data();
  MaybeAhead* ahead = scans.ahead.data();
  const std::uint32_t size = rows * row_length;

  for (std::uint32_t first = 0; first < size; first += lanes) {
    const std::uint32_t scan = scan_of[first / row_length];
    const Sketch& own = sketches[scans.slot[scan]];
    const std::array<Half, 2> others = load_sketches(tag, sketches, neighbours + first);
    const auto slots = hn::Load(word_tag, neighbours + first);
    const auto is_padding = hn::RebindMask(tag, hn::Eq(slots, hn::Set(word_tag, scans.slot[scan])));
    const auto is_level = hn::RebindMask(tag, hn::Eq(slots, hn::Set(word_tag, scans.level_with[scan])));
    const std::uint32_t bits =
        bits_of(tag, hn::AndNot(hn::Or(is_padding, is_level), hn::Ge(others[0][3], hn::Set(tag, own.time))));
    const Quadratic quadratic = quadratic_of(RoughMotion<Dimensions, Kind>(own, others, scale), is_padding, scale);
    hn::Store(quadratic.gap, tag, &bounds[first].key);
    hn::Store(quadratic.radial, tag, radials + first);
    hn::Store(quadratic.discriminant, tag, discriminants + first);
    if (first % row_length == 0) scans.lookahead.fetch_resident();
    *ahead = {first, bits};
    ahead += bits != 0 ? 1 : 0;
  }
  for (std::uint32_t first = 0; first < size; first += lanes) {
    const Quadratic quadratic{hn::Load(tag, &bounds[first].key), hn::Load(tag, radials + first),
                              hn::Load(tag, discriminants + first)};
    store_bounds(first_root(quadratic), first, bounds);
  }
  if constexpr (Kind == Effects::sleepers) bound_falls<Dimensions>(scans, size, sketches, scale);
  for (std::uint32_t first = 0; first < size && source.has_images; first += lanes) {
    const Sketch& own = sketches[scans.slot[scan_of[first / row_length]]];
    const RoughMotion<Dimensions, Kind> motion(own, load_sketches(tag, sketches, neighbours + first), scale);
    store_bounds(hn::Min(hn::Load(tag, &bounds[first].key), delay_to_other_images(motion, scale)), first, bounds);
  }
  find_least(scans, static_cast<std::uint32_t>(count), rows);
  return static_cast<std::size_t>(ahead - scans.ahead.data());
}

void choose_scan_kernel(const EpochParameters& epoch, ScanKernel& kernel) {
  using enum Effects;
  constexpr std::array kernels{scan_sketches<2, none>,
                               scan_sketches<3, none>,
                               scan_sketches<2, gravity_or_growth>,
                               scan_sketches<3, gravity_or_growth>,
                               scan_sketches<2, sleepers>,
                               scan_sketches<3, sleepers>,
                               scan_sketches<2, tilt>,
                               scan_sketches<3, tilt>,
                               scan_sketches<2, tilt_and_gravity_or_growth>,
                               scan_sketches<3, tilt_and_gravity_or_growth>};
  Effects effects = epoch.has_gravity || epoch.growth != 0 ? gravity_or_growth : none;
  if (epoch.has_sleepers) effects = sleepers;
  if (epoch.is_tilted) effects = effects == none ? tilt : tilt_and_gravity_or_growth;
  kernel = kernels[(epoch.dimensions == 2 ? 0 : 1) + 2 * static_cast<std::size_t>(effects)];
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_scan_kernel);

void Scans::make_room(std::size_t rows) {
  // The search for the least bounds reads up to two vectors beyond the last row.
  const std::size_t size = (rows + 2) * row_length;
  scan_of.resize(rows);
  neighbours.resize(size);
  bounds.resize(size, {});
  ahead.resize(size);
  for (BigVector<float>& column : work) column.resize(size, 0);
}

std::vector<ScanKernel> scan_kernels(const EpochParameters& epoch) {
  return kernels_of<ScanKernel>(HWY_DISPATCH_TABLE(choose_scan_kernel), epoch);
}

}  // namespace carom
#endif
