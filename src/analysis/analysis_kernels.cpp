#include "analysis/analysis_kernels.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numbers>

#include "core/targets.hpp"
#include "numerics/sine.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analysis/analysis_kernels.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

#include "core/mask_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using RealTag = hn::CappedTag<double, most_analysis_lanes / 2>;
using WholeTag = hn::Rebind<std::int32_t, RealTag>;
using Reals = hn::Vec<RealTag>;
constexpr std::size_t real_lanes = hn::MaxLanes(RealTag());

/// For each mask, the lanes that it has set. Highway's own Compress is ten times slower than a look-up in this, because
/// GCC builds its table anew at every call.
alignas(64) constexpr auto set_lanes = [] {
  std::array<std::array<std::int32_t, real_lanes>, std::size_t{1} << real_lanes> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t lane = 0, count = 0; lane < real_lanes; ++lane) {
      if ((mask >> lane & 1U) != 0) table[mask][count++] = static_cast<std::int32_t>(lane);
    }
  }
  return table;
}();

std::size_t find_within(const DistanceSearch& search, double* squares, std::int32_t* places) {
  const RealTag tag;
  const WholeTag whole;
  const std::array centre{hn::Set(tag, search.centre[0]), hn::Set(tag, search.centre[1]),
                          hn::Set(tag, search.centre[2])};
  const std::uint32_t own = search.own;
  const auto [xs, ys, zs] = search.coordinates;
  const Reals limit = hn::Set(tag, search.squared_radius);
  std::size_t count = 0;
  for (const auto [begin, end] : search.stretches) {
    for (std::uint32_t first = begin; first < end; first += real_lanes) {
      const Reals x = hn::LoadU(tag, xs + first) - centre[0];
      const Reals y = hn::LoadU(tag, ys + first) - centre[1];
      const Reals z = hn::LoadU(tag, zs + first) - centre[2];
      const Reals square = x * x + y * y + z * z;
      const std::uint32_t in_stretch = (1U << std::min<std::uint32_t>(end - first, real_lanes)) - 1;
      const std::uint32_t own_lane = 1U << std::min<std::uint32_t>(own - first, real_lanes);
      const std::uint32_t near = bits_of(tag, hn::Lt(square, limit)) & in_stretch & ~own_lane;
      const auto lanes = hn::LoadU(whole, set_lanes[near].data());
      const auto order = hn::IndicesFromVec(tag, hn::PromoteTo(hn::RebindToSigned<RealTag>(), lanes));
      hn::StoreU(hn::TableLookupLanes(square, order), tag, squares + count);
      hn::StoreU(lanes + hn::Set(whole, static_cast<std::int32_t>(first)), whole, places + count);
      count += static_cast<std::size_t>(std::popcount(near));
    }
  }
  return count;
}

double nth_smallest(double* values, std::size_t size, std::size_t rank) {
  if (size > 64) {
    std::vector<double> copy(values, values + size);
    std::nth_element(copy.begin(), copy.begin() + static_cast<std::ptrdiff_t>(rank - 1), copy.end());
    return copy[rank - 1];
  }
  // For so few, counting the smaller ones of each is faster than a selection, whose branches cannot be predicted.
  const RealTag tag;
  std::fill_n(values + size, real_lanes, std::numeric_limits<double>::max());
  Reals largest = hn::Zero(tag);
  for (std::size_t first = 0; first < size; first += real_lanes) {
    const Reals own = hn::LoadU(tag, values + first);
    Reals smaller = hn::Zero(tag);
    for (std::size_t k = 0; k < size; ++k)
      smaller = smaller + hn::IfThenElseZero(hn::Lt(hn::Set(tag, values[k]), own), hn::Set(tag, 1));
    largest = hn::Max(largest, hn::IfThenElseZero(hn::Lt(smaller, hn::Set(tag, static_cast<double>(rank))), own));
  }
  return hn::GetLane(hn::MaxOfLanes(tag, largest));
}

void bin_distances(std::span<const double> squares, double bins_per_length, double last_bin, std::int32_t* bins) {
  const RealTag tag;
  const WholeTag whole;
  const hn::Rebind<float, RealTag> single;
  for (std::size_t first = 0; first < squares.size(); first += real_lanes) {
    const Reals square = hn::LoadU(tag, &squares[first]) * hn::Set(tag, bins_per_length * bins_per_length);
    // A root in single precision is several times faster, and finds the nearest edge. The exact square then says on
    // which side of it the distance lies.
    const auto root = hn::Sqrt(hn::DemoteTo(single, square)) + hn::Set(single, 0.5F);
    const Reals edge = hn::PromoteTo(tag, hn::ConvertTo(whole, root));
    const Reals bin = edge - hn::IfThenElseZero(hn::Lt(square, edge * edge), hn::Set(tag, 1));
    hn::StoreU(hn::DemoteTo(whole, hn::Min(bin, hn::Set(tag, last_bin))), whole, bins + first);
  }
}

/// Adds the harmonics of one bond of each of the particles from `first` on.
HWY_INLINE void add_bond(const std::array<BondColumns::Column, 3>& offset, const Harmonics& harmonics,
                         std::size_t first, std::span<BondColumns::Column> sums) {
  const RealTag tag;
  const auto add = [&](std::size_t component, Reals term) HWY_ATTR {
    hn::StoreU(hn::LoadU(tag, &sums[component][first]) + term, tag, &sums[component][first]);
  };
  Reals x = hn::LoadU(tag, &offset[0][first]);
  Reals y = hn::LoadU(tag, &offset[1][first]);
  Reals z = hn::LoadU(tag, &offset[2][first]);
  const Reals length = hn::Sqrt(x * x + y * y + z * z);
  const auto is_bond = hn::Gt(length, hn::Zero(tag));
  const Reals inverse = hn::Set(tag, 1) / hn::IfThenElse(is_bond, length, hn::Set(tag, 1));
  x = x * inverse;
  y = y * inverse;
  z = z * inverse;
  const Reals z_squared = z * z;

  Reals real = hn::IfThenElseZero(is_bond, hn::Set(tag, 1));
  Reals imaginary = hn::Zero(tag);
  for (int m = 0; m <= harmonics.degree; ++m) {
    if (m > 0) {
      const Reals turned = real * x - imaginary * y;
      imaginary = real * y + imaginary * x;
      real = turned;
    }
    if (harmonics.polynomials.empty()) continue;
    Reals factor = hn::Zero(tag);
    for (const double coefficient : harmonics.polynomials[m]) factor = factor * z_squared + hn::Set(tag, coefficient);
    if ((harmonics.degree - m) % 2 == 1) factor = factor * z;
    add(2 * static_cast<std::size_t>(m), real * factor);
    if (m > 0) add(2 * static_cast<std::size_t>(m) - 1, imaginary * factor);
  }
  if (!harmonics.polynomials.empty()) return;
  add(0, real);
  add(1, imaginary);
}

void sum_harmonics(const BondColumns& bonds, const Harmonics& harmonics, std::span<BondColumns::Column> sums) {
  std::ranges::fill(sums, BondColumns::Column{});
  for (const auto& offset : bonds.offsets) {
    for (std::size_t first = 0; first < BondColumns::width; first += real_lanes)
      add_bond(offset, harmonics, first, sums);
  }
}

using WaveTag = hn::CappedTag<float, WaveColumns::width>;
using Singles = hn::Vec<WaveTag>;

/// Finds the cosine and the sine of a phase that is given in 2^-32 turns.
HWY_INLINE void turn_by(hn::Vec<hn::RebindToUnsigned<WaveTag>> phase, Singles& cosine, Singles& sine) {
  const WaveTag tag;
  // Half the angle is within a quarter turn of zero, where short series need no further reduction.
  const Singles half = hn::ConvertTo(tag, hn::BitCast(hn::RebindToSigned<WaveTag>(), phase)) *
                       hn::Set(tag, std::numbers::pi_v<float> * 0x1p-32F);
  const Singles square = half * half;
  Singles odd = hn::Set(tag, static_cast<float>(sine_series[11]));
  Singles even = hn::Set(tag, static_cast<float>(sine_series[12]));
#pragma GCC unroll 5
  for (int power = 9; power >= 1; power -= 2) {
    odd = odd * square + hn::Set(tag, static_cast<float>(sine_series[power]));
    even = even * square + hn::Set(tag, static_cast<float>(sine_series[power + 1]));
  }
  odd = odd * half;
  even = even * square + hn::Set(tag, 1);
  cosine = (even - odd) * (even + odd);
  sine = (odd + odd) * even;
}

/// Adds a few particles to the lanes from `lane` on. Single precision is enough for so few terms at a time.
HWY_INLINE void add_to_waves(std::span<const WaveSite> sites, std::size_t lane, WaveColumns& waves) {
  const WaveTag tag;
  const hn::RebindToUnsigned<WaveTag> whole;
  const std::array periods{hn::LoadU(whole, &waves.periods[0][lane]), hn::LoadU(whole, &waves.periods[1][lane]),
                           hn::LoadU(whole, &waves.periods[2][lane])};
  std::array<Singles, WaveColumns::longest> cosines;
  std::array<Singles, WaveColumns::longest> sines;
  for (std::size_t step = 0; step < WaveColumns::longest; ++step) cosines[step] = sines[step] = hn::Zero(tag);
  const std::size_t length = waves.length;
  for (const WaveSite& site : sites) {
    const auto [x, y, z] = site.fractions;
    Singles cosine;
    Singles sine;
    turn_by(periods[0] * hn::Set(whole, x) + periods[1] * hn::Set(whole, y) + periods[2] * hn::Set(whole, z), cosine,
            sine);
#pragma GCC unroll 8
    for (std::size_t step = 0; step < WaveColumns::longest; ++step) {
      cosines[step] = cosines[step] + cosine;
      sines[step] = sines[step] + sine;
      if (step + 1 == length) break;
      const Singles turned = cosine * hn::Set(tag, site.cosine) - sine * hn::Set(tag, site.sine);
      sine = sine * hn::Set(tag, site.cosine) + cosine * hn::Set(tag, site.sine);
      cosine = turned;
    }
  }
  for (std::size_t step = 0; step < WaveColumns::longest; ++step) {
    std::array<std::array<float, hn::MaxLanes(WaveTag())>, 2> sums;
    hn::StoreU(cosines[step], tag, sums[0].data());
    hn::StoreU(sines[step], tag, sums[1].data());
    for (std::size_t k = 0; k < sums[0].size(); ++k) {
      waves.cosines[step][lane + k] += sums[0][k];
      waves.sines[step][lane + k] += sums[1][k];
    }
  }
}

void sum_waves(std::span<const WaveSite> sites, WaveColumns& waves) {
  constexpr std::size_t at_once = 256;
  waves.cosines = waves.sines = {};
  for (std::size_t first = 0; first < sites.size(); first += at_once) {
    for (std::size_t lane = 0; lane < WaveColumns::width; lane += hn::MaxLanes(WaveTag()))
      add_to_waves(sites.subspan(first, std::min(at_once, sites.size() - first)), lane, waves);
  }
}

void choose_analysis_kernels(AnalysisKernels& kernels) {
  kernels = {find_within, nth_smallest, bin_distances, sum_harmonics, sum_waves};
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_analysis_kernels);

std::vector<AnalysisKernels> all_analysis_kernels() {
  return kernels_of<AnalysisKernels>(HWY_DISPATCH_TABLE(choose_analysis_kernels));
}

}  // namespace carom
#endif
