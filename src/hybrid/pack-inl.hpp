#include <hwy/highway.h>

#include <array>
#include <cmath>

#include "core/mask_bits-inl.hpp"
#include "hybrid/lanes.hpp"

// Arithmetic on packs of lanes, on top of Highway. Only lanes.cpp includes this file, once for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace carom::hybrid::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Every recurrence is one long chain of dependent additions. Working on four vectors at a time keeps the processor's
/// pipelines full.
inline constexpr std::size_t pack_vectors = 4;
using Tag = hn::CappedTag<double, lane_count / pack_vectors>;
inline constexpr std::size_t vector_lanes = hn::MaxLanes(Tag());
inline constexpr std::size_t pack_lanes = pack_vectors * vector_lanes;

inline constexpr bool has_32_registers = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;

/// A number for each of `pack_lanes` consecutive lanes, held in four vectors.
struct Pack {
  hn::Vec<Tag> a, b, c, d;
};

/// The result of comparing two packs, lane by lane.
struct Flags {
  hn::Mask<Tag> a, b, c, d;
};

/// A pack with the same value in every lane.
HWY_INLINE Pack all(double value) {
  const auto vector = hn::Set(Tag(), value);
  return {vector, vector, vector, vector};
}

/// Loads the pack that begins at the lane `first`.
HWY_INLINE Pack load(const Row& row, std::size_t first) {
  const double* const from = row.data() + first;
  return {hn::Load(Tag(), from), hn::Load(Tag(), from + vector_lanes), hn::Load(Tag(), from + 2 * vector_lanes),
          hn::Load(Tag(), from + 3 * vector_lanes)};
}

HWY_INLINE void store(const Pack& x, Row& row, std::size_t first) {
  double* const to = row.data() + first;
  hn::Store(x.a, Tag(), to);
  hn::Store(x.b, Tag(), to + vector_lanes);
  hn::Store(x.c, Tag(), to + 2 * vector_lanes);
  hn::Store(x.d, Tag(), to + 3 * vector_lanes);
}

#define CAROM_LANEWISE(Result, name, Operand, function)                                      \
  HWY_INLINE Result name(const Operand& x, const Operand& y) {                               \
    return {function(x.a, y.a), function(x.b, y.b), function(x.c, y.c), function(x.d, y.d)}; \
  }
CAROM_LANEWISE(Pack, operator+, Pack, hn::Add)
CAROM_LANEWISE(Pack, operator-, Pack, hn::Sub)
CAROM_LANEWISE(Pack, operator*, Pack, hn::Mul)
CAROM_LANEWISE(Pack, operator/, Pack, hn::Div)
CAROM_LANEWISE(Flags, operator<, Pack, hn::Lt)
CAROM_LANEWISE(Flags, operator<=, Pack, hn::Le)
CAROM_LANEWISE(Flags, equal, Pack, hn::Eq)
CAROM_LANEWISE(Flags, operator&, Flags, hn::And)
CAROM_LANEWISE(Flags, operator|, Flags, hn::Or)
// What min and max return for a NaN depends on the processor.
CAROM_LANEWISE(Pack, min, Pack, hn::Min)
CAROM_LANEWISE(Pack, max, Pack, hn::Max)
#undef CAROM_LANEWISE

HWY_INLINE Flags operator!(const Flags& x) { return {hn::Not(x.a), hn::Not(x.b), hn::Not(x.c), hn::Not(x.d)}; }
HWY_INLINE Pack abs(const Pack& x) { return {hn::Abs(x.a), hn::Abs(x.b), hn::Abs(x.c), hn::Abs(x.d)}; }
HWY_INLINE Pack sqrt(const Pack& x) { return {hn::Sqrt(x.a), hn::Sqrt(x.b), hn::Sqrt(x.c), hn::Sqrt(x.d)}; }

/// Computes `x y + z` with a single rounding on every processor. Processors from before 2013 lack the instruction, and
/// take the slow path through std::fma.
HWY_INLINE hn::Vec<Tag> fused(hn::Vec<Tag> x, hn::Vec<Tag> y, hn::Vec<Tag> z) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(x, y, z);
#else
  std::array<std::array<double, vector_lanes>, 3> lanes{};
  hn::StoreU(x, Tag(), lanes[0].data());
  hn::StoreU(y, Tag(), lanes[1].data());
  hn::StoreU(z, Tag(), lanes[2].data());
  for (std::size_t lane = 0; lane < vector_lanes; ++lane)
    lanes[2][lane] = std::fma(lanes[0][lane], lanes[1][lane], lanes[2][lane]);
  return hn::LoadU(Tag(), lanes[2].data());
#endif
}

HWY_INLINE Pack fused(const Pack& x, const Pack& y, const Pack& z) {
  return {fused(x.a, y.a, z.a), fused(x.b, y.b, z.b), fused(x.c, y.c, z.c), fused(x.d, y.d, z.d)};
}

HWY_INLINE Pack select(const Flags& when, const Pack& yes, const Pack& no) {
  return {hn::IfThenElse(when.a, yes.a, no.a), hn::IfThenElse(when.b, yes.b, no.b), hn::IfThenElse(when.c, yes.c, no.c),
          hn::IfThenElse(when.d, yes.d, no.d)};
}

/// Clamps `x` to the range from zero to `high`. NaN becomes `high`.
HWY_INLINE Pack clamp_to(const Pack& x, const Pack& high) { return max(select(x < high, x, high), all(0)); }

HWY_INLINE LaneSet bits_of(hn::Mask<Tag> mask) { return carom::HWY_NAMESPACE::bits_of(Tag(), mask); }

HWY_INLINE LaneSet lanes_of(const Flags& x, std::size_t first) {
  return (bits_of(x.a) | bits_of(x.b) << vector_lanes | bits_of(x.c) << 2 * vector_lanes |
          bits_of(x.d) << 3 * vector_lanes)
         << first;
}

// A positive double's upper 32 bits, read as a whole number, are 2^20 (1023 + its binary logarithm), to within 0.09 in
// the logarithm. That is accurate enough for choosing a step's length, and it is the same on every machine. rough_log()
// returns that number plus 2^52, and rough_exp() is its inverse.
inline constexpr double rough_log_of_one = 0x1p52 + 1023 * 0x1p20;

HWY_INLINE hn::Vec<Tag> rough_log(hn::Vec<Tag> x) {
  const auto upper = hn::ShiftRight<32>(hn::BitCast(hn::RebindToUnsigned<Tag>(), x));
  return hn::Or(hn::BitCast(Tag(), upper), hn::Set(Tag(), 0x1p52));
}

HWY_INLINE hn::Vec<Tag> rough_exp(hn::Vec<Tag> x) {
  return hn::BitCast(Tag(), hn::ShiftLeft<32>(hn::BitCast(hn::RebindToUnsigned<Tag>(), x)));
}

HWY_INLINE Pack rough_log(const Pack& x) { return {rough_log(x.a), rough_log(x.b), rough_log(x.c), rough_log(x.d)}; }
HWY_INLINE Pack rough_exp(const Pack& x) { return {rough_exp(x.a), rough_exp(x.b), rough_exp(x.c), rough_exp(x.d)}; }

}  // namespace carom::hybrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
