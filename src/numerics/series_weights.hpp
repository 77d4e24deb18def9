#pragma once

#include <Eigen/Core>
#include <array>
#include <cstddef>
#include <span>

#include "core/big_vector.hpp"

// The inner loops of fit_series(), compiled for several instruction sets and chosen at run time. An ensemble fits some
// twenty series for each member. Every sum has a fixed order, so all instruction sets give the same bits.
namespace carom {

/// A matrix whose columns are padded with zeros to whole vectors.
class PaddedMatrix {
 public:
  static constexpr std::size_t padding = 16;
  static constexpr std::size_t most_rows = 96;
  /// A column, or any other vector with one element for each row.
  struct alignas(64) Column : std::array<double, most_rows> {};

  PaddedMatrix() = default;
  explicit PaddedMatrix(const Eigen::ArrayXXd& matrix)
      : stride_((static_cast<std::size_t>(matrix.rows()) + padding - 1) / padding * padding),
        values_(stride_ * static_cast<std::size_t>(matrix.cols()), 0.0) {
    Eigen::Map<Eigen::ArrayXXd>(values_.data(), static_cast<Eigen::Index>(stride_), matrix.cols())
        .topRows(matrix.rows()) = matrix;
  }

  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] const double* data() const { return values_.data(); }

 private:
  std::size_t stride_ = 0;
  BigVector<double> values_;
};

struct SeriesKernels {
  /// For each hypothesis, the mean ratio of the series' power spectrum to the hypothesis's own. That is the most likely
  /// variance of the series under the hypothesis. The powers are the squares of the cosine transform.
  void (*find_scales)(std::span<const double> values, double mean, const PaddedMatrix& cosines,
                      const PaddedMatrix& inverse_spectra, PaddedMatrix::Column& scales);

  /// Multiplies each of the `weights` by its hypothesis's likelihood, for a series of so many values with this
  /// `scatter`, and replaces each scale by its logarithm.
  void (*weigh)(std::span<double> weights, PaddedMatrix::Column& scales, double scatter, std::size_t values);
};

/// The kernels for every instruction set that this processor has, the fastest first.
std::span<const SeriesKernels> series_kernels();

}  // namespace carom
