#include "numerics/series_weights.hpp"

#include <cmath>
#include <vector>

#include "core/targets.hpp"
#include "numerics/portable_math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/series_weights.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A matrix times a vector, summed column by column. Eigen's own product would reorder and fuse the operations.
HWY_INLINE void combine_columns(const PaddedMatrix& matrix, std::span<const double> factors,
                                PaddedMatrix::Column& sums) {
  const hn::CappedTag<double, PaddedMatrix::padding / 2> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  const std::size_t stride = matrix.stride();
  for (std::size_t first = 0; first < stride; first += PaddedMatrix::padding) {
    std::array<hn::Vec<decltype(tag)>, PaddedMatrix::padding / lanes> parts;
    for (auto& part : parts) part = hn::Zero(tag);
    const double* column = matrix.data() + first;
    for (std::size_t index = 0; index < factors.size(); ++index, column += stride) {
      for (std::size_t k = 0; k < parts.size(); ++k)
        parts[k] = parts[k] + hn::Set(tag, factors[index]) * hn::Load(tag, column + k * lanes);
    }
    for (std::size_t k = 0; k < parts.size(); ++k) hn::Store(parts[k], tag, &sums[first + k * lanes]);
  }
}

void find_scales(std::span<const double> values, double mean, const PaddedMatrix& cosines,
                 const PaddedMatrix& inverse_spectra, PaddedMatrix::Column& scales) {
  PaddedMatrix::Column factors;
  for (std::size_t k = 0; k < values.size(); ++k) factors[k] = values[k] - mean;
  combine_columns(cosines, {factors.data(), values.size()}, scales);
  const std::size_t frequencies = values.size() - 1;
  for (std::size_t k = 0; k < cosines.stride(); ++k)
    factors[k] = scales[k] * scales[k] / static_cast<double>(frequencies);
  combine_columns(inverse_spectra, {factors.data(), frequencies}, scales);
}

void weigh(std::span<double> weights, PaddedMatrix::Column& scales, double scatter, std::size_t values) {
  // The likelihood is a power of a ratio, which is taken by repeated squaring.
  const hn::CappedTag<double, PaddedMatrix::padding> tag;
  PaddedMatrix::Column likelihoods;
  for (std::size_t first = 0; first < weights.size(); first += hn::Lanes(tag)) {
    auto base = hn::Sqrt(hn::Set(tag, scatter) / hn::Load(tag, &scales[first]));
    auto power = hn::Set(tag, 1.0);
    for (std::size_t exponent = values - 1; exponent > 0; exponent /= 2, base = base * base) {
      if (exponent % 2 == 1) power = power * base;
    }
    hn::Store(power, tag, &likelihoods[first]);
  }
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] *= likelihoods[k];
  for (std::size_t first = 0; first < weights.size(); first += PaddedMatrix::padding) {
    for (std::size_t k = first; k < first + PaddedMatrix::padding; ++k) scales[k] = portable_log(scales[k]);
  }
}

void choose_series_kernels(SeriesKernels& kernels) { kernels = {find_scales, weigh}; }

}  // namespace
}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(choose_series_kernels);

std::span<const SeriesKernels> series_kernels() {
  static const std::vector<SeriesKernels> kernels =
      kernels_of<SeriesKernels>(HWY_DISPATCH_TABLE(choose_series_kernels));
  return kernels;
}

}  // namespace carom
#endif
