#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis_result.hpp"
#include "core/archive.hpp"

namespace carom {

/// An analysis' sums over time, in bounded memory. Each sample has a row of its own until there would be too many. Then
/// neighbouring rows are added together, and each takes twice as many samples from there on.
class SampleSeries {
 public:
  /// Where some samples lack a value, as those without particles do, this is the index of a sum that counts the others.
  using Counter = std::optional<std::size_t>;

  struct Row {
    double samples = 0;
    /// The time of its first sample since measuring began, and the sum of its samples' times on the run's clock.
    double start = 0;
    double clocks = 0;
    std::vector<double> sums;

    /// The mean of one of the sums over the samples. It is NaN in a row without any.
    [[nodiscard]] double mean(std::size_t index, Counter counter = {}) const {
      return index < sums.size() ? sums[index] / (counter ? sums[*counter] : samples) : undefined;
    }

    void transfer(Archive& archive) { archive(samples, start, clocks, sums); }
  };

  explicit SampleSeries(std::size_t most_rows) : most_rows_(most_rows) {}

  /// Counts a sample, and returns the sums that it is to be added to. There are at least `size` of them.
  std::span<double> begin_sample(double time, double clock, std::size_t size);

  /// Lets `change` rearrange the sums of each row.
  void change_sums(const std::function<void(std::vector<double>&)>& change) {
    for (Row& row : rows_) change(row.sums);
  }

  [[nodiscard]] std::uint64_t samples() const { return samples_; }

  /// The rows that begin after the `transient`.
  [[nodiscard]] std::span<const Row> since(double transient) const;

  /// How many rows so many samples make.
  [[nodiscard]] std::size_t rows_for(double samples) const;

  /// Exactly as many rows as the `expected_samples` make, since a result's shape is fixed before the run. More are
  /// merged, and fewer are followed by empty ones.
  [[nodiscard]] std::vector<Row> rows(double expected_samples) const;

  /// Adds the mean of one of the sums after the `transient` to a result, as the arrays `name` and `name`_error.
  void add_estimate(const std::string& name, std::size_t index, double transient, AnalysisResult& result,
                    Counter counter = {}) const;

  void transfer(Archive& archive) { archive(samples_, stride_, rows_); }

 private:
  std::size_t most_rows_;
  std::uint64_t samples_ = 0;
  /// How many samples fill a row.
  double stride_ = 1;
  std::vector<Row> rows_;
};

/// The axis "time", with the rows' mean times on the run's clock.
AnalysisResult::Axis time_axis(std::span<const SampleSeries::Row> rows);

/// An array over that axis, with the means of one of the sums.
AnalysisResult::Array over_time(std::string name, std::span<const SampleSeries::Row> rows, std::size_t index,
                                SampleSeries::Counter counter = {});

}  // namespace carom
