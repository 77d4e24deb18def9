#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "analysis/analysis_kind.hpp"

namespace carom {

/// The time lags at which an analysis compares two snapshots. All times here are counted in intervals.
///
/// The lags are grouped in levels: the first holds the shortest ones, and each further level about a doubling.
struct LagPlan {
  /// With a `ratio`, the lags are `first` times its powers. With zero, they are 1 to 8, and then 5 to 8 times each
  /// power of two, so that all fall on whole intervals.
  double ratio = 0;
  double first = 1;
  std::size_t in_first_level = 8;
  std::size_t in_each_level = 4;
  /// The least time between two origins of one level. It saves samples where particles are many.
  double origin_spacing = 0;
  /// How many lags the result has.
  std::size_t shown = 1;

  [[nodiscard]] double lag(std::size_t index) const;
};

/// The keys `first_lag` and `lag_ratio`.
std::vector<Key> lag_keys();

/// By default the first lag is well below the free time, and below the `decay_time` of a quantity that may decay even
/// in free flight. Throws InputError.
LagPlan read_lags(const Setting& table, const AnalysisContext& context, double decay_time = never);

/// The bytes for the origins, and for a few sums of each species at each lag.
double lag_memory(const LagPlan& plan, const AnalysisSubject& subject);

/// Says when to sample, and keeps one vector of every particle at the time origins.
///
/// Each level has one origin, and takes a new one after its longest lag, so memory rises only with the logarithm of the
/// run's length. Unless samples are to be even, a level waits for a random time before its new origin, so that the
/// origins cannot fall in step with a periodic motion.
class LagSchedule {
 public:
  /// It is given the index of a lag, and the time and the vectors of the origin that lies so long ago.
  using Compare = std::function<void(std::size_t lag, double origin_time, std::span<const Vec3> origin)>;

  LagSchedule(const LagPlan& plan, const SampleTimes& times) : plan_(plan), times_(times), levels_(1) {}

  [[nodiscard]] double next_time() const { return next_in_intervals() * times_.interval; }
  [[nodiscard]] bool has_begun() const { return !levels_.front().origin.empty(); }
  /// How many particles it follows.
  [[nodiscard]] double particles() const { return static_cast<double>(levels_.front().origin.size()); }
  /// About how long the run has been, as far as the samples tell.
  [[nodiscard]] double covered_time() const { return (latest_ + 1) * times_.interval; }
  [[nodiscard]] std::size_t lag_count() const { return plan_.shown; }
  /// The lags of the result, in units of time.
  [[nodiscard]] std::vector<double> lags() const;

  /// Takes the vectors at next_time(), and calls `compare` for each lag that ends then.
  void advance(const std::vector<Vec3>& now, const Compare& compare);

  /// The analysis' `sums` are stored between the schedule's own fields.
  void transfer(Archive& archive, SumsByTime& sums) { archive(latest_, sums, levels_); }

  /// Version 1 sampled at even times, and stored only the origins' vectors and the number of `samples`.
  void load_first_version(Archive& archive, std::uint64_t samples);

 private:
  struct Level {
    std::vector<Vec3> origin;
    double origin_time = 0;
    /// Which lag is next. It counts up to the plan's `in_first_level`, and is zero while the level awaits its origin.
    std::uint64_t step = 0;

    void transfer(Archive& archive) {
      archive(origin_time, step);
      archive.in_bulk(origin);
    }
  };

  [[nodiscard]] std::uint64_t first_step(std::size_t level) const {
    return level == 0 ? 1 : plan_.in_first_level - plan_.in_each_level + 1;
  }
  [[nodiscard]] std::size_t next_lag(std::size_t level) const {
    return plan_.in_each_level * level + levels_[level].step - 1;
  }
  [[nodiscard]] double due_time(std::size_t level) const;
  [[nodiscard]] double next_in_intervals() const;
  void move_on(std::size_t index);

  LagPlan plan_;
  SampleTimes times_;
  std::vector<Level> levels_;
  /// The time of the last sample, in intervals.
  double latest_ = 0;
};

}  // namespace carom
