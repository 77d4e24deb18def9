#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "equations/running/regime.hpp"
#include "equations/running/trend.hpp"

namespace carom::equations {

/// Works out on which side of each surface a member is, at one instant.
///
/// Off a surface, the sign of the gap tells. A member is on a surface if its step ended there, or if the gap is zero
/// within its error. Its side is then the one that it is about to move to, which the gap's derivatives tell. So no
/// crossing depends on how the state happens to be rounded, and none is found twice.
class Sides {
 public:
  Sides(Workspace& work, Regimes& regimes, int order)
      : work_(work), regimes_(regimes), order_(order), readings_(work.chart.surfaces.size()) {}

  /// These begin an instant, at the start of a run or after steps. `guard` is the index in Regime::gaps() of the gap
  /// that ended the steps, if one did. They and jump() return false if no sides fit the flows that they select.
  bool start(std::size_t mode);
  bool arrive(Regime& regime, std::optional<std::size_t> guard);
  /// Finds the sides again after a transition.
  bool jump(std::size_t mode);

  [[nodiscard]] Regime& regime() const { return *regime_; }
  [[nodiscard]] const Verdict& verdict() const { return *verdict_; }

  /// Whether the member, which has only just hit a surface that it hit a moment before, is now sinking through it along
  /// the tangent. That is how the last of infinitely many bounces looks in double precision.
  [[nodiscard]] bool sinks_through() const;

  /// What the next steps must be like.
  struct Outlook {
    /// The member is leaving a branch point, so it has no Taylor series.
    bool is_singular = false;
    /// It rests on a surface that the lanes cannot watch, so its sides must be found again after each step.
    bool rests = false;
  };

  /// Ends the instant, and sets the symbols by which the lanes watch the surfaces.
  Outlook prepare_steps();

 private:
  /// What is known of a surface during the present instant.
  struct Reading {
    /// The rest holds only if this is the present instant.
    std::uint64_t instant = 0;
    double gap = 0;
    /// Where a trace has that gap.
    Slot traced_gap = 0;
    /// The side from which the member came.
    double before = 0;
    int order = 0;
    bool is_on = false;
    /// Whether the member was on the surface at its last interruption too, and has not clearly left it since.
    bool lingers = false;
  };

  void begin_instant(Regime& regime);
  void interpret(std::size_t guard);
  void snap_to(std::size_t gauge);
  bool find(bool is_arrival);
  void read_gaps(bool is_arrival);
  bool take_reading(const Gauge& gauge, bool is_known_on, bool lingers);
  void trace_gap(const Gauge& gauge, Reading& reading, bool was_on);
  bool move_cell(const Gauge& gauge, bool is_hit);
  std::optional<bool> decide_switches();
  bool decide_switch(std::size_t gauge);
  void decide_the_rest();
  Trend trend_at_branch_point(std::size_t gauge);
  void set_side(std::size_t gauge, Trend trend);
  bool set_sliding(std::size_t gauge, bool slides);
  [[nodiscard]] bool slides_on(std::size_t gauge) const;

  Workspace& work_;
  Regimes& regimes_;
  int order_;
  Regime* regime_ = nullptr;
  const Verdict* verdict_ = nullptr;
  std::uint64_t instant_ = 0;
  /// One for each of the chart's surfaces.
  std::vector<Reading> readings_;
  /// The gauges whose surfaces the member is on.
  std::vector<std::size_t> on_;
  std::vector<std::uint8_t> is_touched_;
  /// The surface on which the steps ended, and the time of the hit before that.
  std::optional<std::size_t> hit_;
  double earlier_hit_ = 0;
  /// The gauge whose sliding has just ended, and the side that it leaves to.
  std::optional<std::size_t> released_;
  int release_side_ = 0;
  std::vector<std::pair<std::size_t, Trend>> branch_trends_;
};

}  // namespace carom::equations
