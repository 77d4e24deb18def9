#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "analysis/analysis.hpp"

namespace carom {

/// The base of an analysis that adds up something from each snapshot on its own. It counts the samples, chooses their
/// times and keeps the sums, so the analysis only has to say what is added and what the sums mean.
class SnapshotAverage : public Analysis {
 public:
  using Sums = SumsByTime::Sums;

  [[nodiscard]] double next_time() const final { return times_.time_of(samples_); }
  [[nodiscard]] bool needs_last_sample(double transient) const final { return sums_.since(transient).empty(); }

 protected:
  explicit SnapshotAverage(const AnalysisSubject& subject)
      : SnapshotAverage(subject, SumsByTime(subject.awaits_transient)) {}
  SnapshotAverage(const AnalysisSubject& subject, SumsByTime sums)
      : times_(subject.times), skips_start_(subject.skips_start), sums_(std::move(sums)) {}

  [[nodiscard]] std::uint64_t samples() const { return samples_; }

  /// Counts a sample at this time, and returns the `size` sums that it is to be added to.
  Sums& begin_sample(double time, std::size_t size) {
    const bool is_skipped = samples_++ == 0 && time == 0 && skips_start_;
    Sums& sums = is_skipped ? skipped_ : sums_.at(time);
    sums.resize(size);
    return sums;
  }

  /// The `size` sums over the samples after the transient. They are zero if there were none.
  [[nodiscard]] Sums sums_since(double transient, std::size_t size) const {
    Sums sums = sums_.since(transient);
    sums.resize(size);
    return sums;
  }

  void transfer_sums(Archive& archive) { archive(samples_, sums_); }

  /// Takes over the sums of a version 1 checkpoint, which did not keep them apart by time.
  void adopt_sums(Sums sums, double samples) {
    samples_ = static_cast<std::uint64_t>(samples);
    if (samples > 0) sums_.at(0) = std::move(sums);
  }

 private:
  SampleTimes times_;
  bool skips_start_;
  std::uint64_t samples_ = 0;
  SumsByTime sums_;
  Sums skipped_;
};

}  // namespace carom
