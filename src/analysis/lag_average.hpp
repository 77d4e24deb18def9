#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/histograms.hpp"
#include "analysis/lag_schedule.hpp"

namespace carom {

/// The base of an analysis that compares one vector of each particle with what it was a time lag earlier. It chooses
/// the times and keeps the sums, so the analysis only has to say what is added and what the sums mean.
///
/// The sums begin with the number of samples, and then have one row for each lag. Each term is filed under the time of
/// its origin.
class LagAverage : public Analysis {
 public:
  using Sums = SumsByTime::Sums;

  [[nodiscard]] double next_time() const final { return schedule_.next_time(); }
  [[nodiscard]] bool needs_last_sample(double /*transient*/) const final { return false; }
  void transfer(Archive& archive, std::uint32_t /*version*/) override { schedule_.transfer(archive, sums_); }

 protected:
  LagAverage(const LagPlan& plan, const AnalysisSubject& subject, std::size_t row_size)
      : schedule_(plan, subject.times), sums_(subject.awaits_transient), row_size_(row_size) {}

  [[nodiscard]] const LagSchedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t row_of(std::size_t lag) const { return 1 + lag * row_size_; }

  /// Counts a sample with the vectors `now`. For each lag that ends, and each particle, it calls
  /// `add(id, vector_at_origin, row)`.
  template <class Add>
  void compare(const std::vector<Vec3>& now, Workers& workers, const Add& add) {
    ++sums_at(schedule_.next_time(), 0)[0];
    schedule_.advance(now, [&](std::size_t lag, double origin_time, std::span<const Vec3> origin) {
      const auto add_part = [&](std::size_t begin, std::size_t end, std::span<double> row) {
        for (std::size_t id = begin; id < end; ++id) add(id, origin[id], row);
      };
      const std::span row = std::span(sums_at(origin_time, lag + 1)).subspan(row_of(lag), row_size_);
      sum_in_parts(now.size(), row, workers, add_part);
    });
  }

  /// The sums over the origins after the transient, with a row for each lag of the result.
  [[nodiscard]] Sums sums_since(double transient) const {
    Sums sums = sums_.since(transient);
    sums.resize(row_of(schedule_.lag_count()));
    return sums;
  }

  /// Loads the origins of a version 1 checkpoint, which did not keep its sums apart by time. Returns the sums of so
  /// many `lags`, for the caller to fill.
  Sums& load_first_origins(Archive& archive, std::uint64_t samples, std::size_t lags) {
    schedule_.load_first_version(archive, samples);
    Sums& sums = sums_at(0, lags);
    sums[0] = static_cast<double>(samples);
    return sums;
  }

 private:
  Sums& sums_at(double time, std::size_t lags) {
    Sums& sums = sums_.at(time);
    sums.resize(std::max(sums.size(), row_of(lags)));
    return sums;
  }

  LagSchedule schedule_;
  SumsByTime sums_;
  std::size_t row_size_;
};

}  // namespace carom
