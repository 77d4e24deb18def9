#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analysis/sample_series.hpp"
#include "carom/particles/observables.hpp"

namespace carom {

/// The growth of the variance of time-integrated fluxes, whose slope is a transport coefficient (Helfand, 1960).
///
/// The integrals are sampled at even times. The lags are 1, 2, 3, 4, 6, 8, 12 and so on of those, and the origins of
/// each lie a third or a quarter of it apart.
class HelfandMoments {
 public:
  /// The integrals that give one coefficient. It has several equivalent components, such as the axes of a vector. In
  /// each, the flux itself is followed by any `coupled` ones. The coefficient is that with no flow of those.
  struct Group {
    std::size_t components = 1;
    std::size_t coupled = 0;
  };

  struct Fit {
    /// The variance of one component at each lag.
    std::vector<double> curve;
    /// Its slope for each sample. It is empty if the run is too short, or if the curve does not become straight.
    std::optional<Estimate> slope;
    /// The slope is taken from this lag to twice as far.
    double from = undefined;
  };

  /// The slope is taken at no shorter lag. If that is known to be enough, the run may be too short to confirm it.
  struct Shortest {
    double lag;
    bool is_enough;
  };

  static double lag_of(std::size_t index);

  explicit HelfandMoments(std::vector<Group> groups = {});

  [[nodiscard]] std::uint64_t samples() const { return series_.samples(); }

  /// Takes the integrals of all groups, in their order.
  void add(double time, const std::vector<double>& integrals);

  /// Fits one group, from the samples after the `transient`.
  [[nodiscard]] Fit fit(std::size_t group, std::size_t lags, const Shortest& shortest, double transient) const;

  /// The groups are not stored.
  void transfer(Archive& archive) { archive(histories_, series_); }

 private:
  using Matrix = std::vector<double>;

  void add_change(std::span<const double> from, std::span<const double> to, std::span<double> sums) const;
  [[nodiscard]] Matrix covariance(std::span<const double> sums, std::size_t group, std::size_t lag,
                                  double samples) const;
  [[nodiscard]] Matrix slopes(std::span<const double> sums, std::size_t group, std::size_t lag, double samples) const;

  std::vector<Group> groups_;
  /// The sums of a lag begin with its number of origins. Then each group has, from its entry here on, the sum of each
  /// integral's change, and the matrix of their products, summed over the components.
  std::vector<std::size_t> starts_;
  /// Entry k holds the integrals at the last four multiples of 2^k samples, the latest first.
  std::vector<std::vector<std::vector<double>>> histories_;
  SampleSeries series_{64};
};

}  // namespace carom
